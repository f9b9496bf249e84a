// Decides where counters are looked up and added to, and emits the calls of naive and detail builds.
#include "host/Emit.h"

#include "abi/host_counters.h"
#include "host/X86.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace gpumemprof::host {
namespace {

// A table that has gone stale only sends more lookups to the runtime.
Instruction *emitTable(Instruction *Before) {
  IRBuilder<> B(Before);
  auto *Table = cast<GlobalVariable>(
      Before->getModule()->getOrInsertGlobal("__gpu_memprof_table", B.getPtrTy()));
  Table->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
  return B.CreateLoad(B.getPtrTy(), Table);
}

// The code generator makes one instruction of it, which a signal handler cannot split.
void emitAddTo(IRBuilder<> &B, Value *Counter, Value *Count) {
  B.CreateStore(B.CreateAdd(B.CreateLoad(B.getInt64Ty(), Counter, /*isVolatile=*/true), Count),
                Counter, /*isVolatile=*/true);
}

// Any of an object's counters will do for all its accesses, and stays good for as long as the object
// lives. So an add takes the counter of an earlier one that dominates it, across calls too.
class Emitter {
public:
  explicit Emitter(Function &F) : F(F), Dominators(F), Loops(Dominators) {
    Dominators.updateDFSNumbers();
  }

  void emitForObject(MutableArrayRef<Add *> Adds) {
    llvm::sort(Adds, [&](const Add *A, const Add *B) {
      if (blockOf(A) != blockOf(B))
        return Dominators[blockOf(A)]->getDFSNumIn() < Dominators[blockOf(B)]->getDFSNumIn();
      return A->Before == B->Before ? A < B : A->Before->comesBefore(B->Before);
    });
    Slots.clear();
    while (!Adds.empty()) {
      size_t Served = 1;
      while (Served < Adds.size() && Dominators.dominates(blockOf(Adds[0]), blockOf(Adds[Served])))
        ++Served;
      emitServedBy(*Adds[0], Adds.take_front(Served));
      Adds = Adds.drop_front(Served);
    }
  }

  void emitAlone(const Add &Each) {
    IRBuilder<> B(Each.Before);
    x86::emitLookUpAndAdd(B, tableFor(Each), Each.Address, Each.Count);
  }

private:
  // One load serves the function. It moves up as far as its users need, and out of loops.
  Value *tableFor(const Add &Each) {
    if (F.hasOptNone())
      return emitTable(Each.Before);
    BasicBlock *Block = blockOf(&Each);
    if (Table)
      Block = Dominators.findNearestCommonDominator(Table->getParent(), Block);
    else
      Table = emitTable(Each.Before);
    while (Loop *L = Loops.getLoopFor(Block))
      Block = Dominators[L->getHeader()]->getIDom()->getBlock();
    if (&*Block->getFirstInsertionPt() != Table)
      Table->moveBefore(*Block, Block->getFirstInsertionPt());
    return Table;
  }

  static BasicBlock *blockOf(const Add *Each) { return Each->Before->getParent(); }

  // A slot that keeps the counter for as long as the outermost loop runs that keeps the object.
  AllocaInst *slotFor(const Add &Each) {
    Loop *Outermost = nullptr;
    for (Loop *L = Loops.getLoopFor(blockOf(&Each)); L && L->isLoopInvariant(Each.Object);
         L = L->getParentLoop())
      Outermost = L;
    // After a longjmp it could hold the counter of a later object.
    if (!Outermost || ReturnsTwice)
      return nullptr;
    AllocaInst *&Slot = Slots[Outermost];
    if (!Slot) {
      IRBuilder<> B(&F.getEntryBlock().front());
      Slot = B.CreateAlloca(B.getPtrTy());
      B.SetInsertPoint(Dominators[Outermost->getHeader()]->getIDom()->getBlock()->getTerminator());
      B.CreateStore(Constant::getNullValue(B.getPtrTy()), Slot, /*isVolatile=*/true);
    }
    return Slot;
  }

  void emitServedBy(const Add &First, ArrayRef<Add *> Served) {
    IRBuilder<> B(First.Before);
    AllocaInst *Slot = slotFor(First);
    if (!Slot && Served.size() == 1) {
      emitAlone(First);
      return;
    }
    Value *Counter = Slot ? x86::emitCachedLookUp(B, First.Address, Slot)
                          : x86::emitLookUp(B, tableFor(First), First.Address);
    for (const Add *Each : Served) {
      B.SetInsertPoint(Each->Before);
      emitAddTo(B, Counter, Each->Count);
    }
  }

  Function &F;
  DominatorTree Dominators;
  LoopInfo Loops;
  bool ReturnsTwice = F.callsFunctionThatReturnsTwice();
  SmallDenseMap<Loop *, AllocaInst *> Slots;
  Instruction *Table = nullptr;
};

void emitCall(const Access &Each, StringRef Name, ArrayRef<Value *> Operands) {
  SmallVector<Type *, 2> Types(map_range(Operands, [](Value *V) { return V->getType(); }));
  IRBuilder<> B(Each.Stride.Before ? Each.Stride.Before : Each.At);
  B.SetCurrentDebugLocation(Each.At->getDebugLoc());
  FunctionCallee Callee = Each.At->getModule()->getOrInsertFunction(
      Name, FunctionType::get(B.getVoidTy(), Types, false));
  cast<Function>(Callee.getCallee())->addFnAttr(Attribute::NonLazyBind);
  CallInst *Call = B.CreateCall(Callee, Operands);
  Call->addFnAttr(Attribute::NoUnwind);
  Call->addFnAttr(Attribute::NoMerge); // Its return address names the line of a bad access.
}

} // namespace

void emitAdds(Function &F, MutableArrayRef<Add> Adds) {
  Emitter Emit(F);
  MapVector<Value *, SmallVector<Add *, 2>> ByObject;
  for (Add &Each : Adds) {
    if (Each.Object && !F.hasOptNone())
      ByObject[Each.Object].push_back(&Each);
    else
      Emit.emitAlone(Each);
  }
  for (auto &Entry : ByObject)
    Emit.emitForObject(Entry.second);
}

void emitNaiveCalls(ArrayRef<Access> Accesses) {
  for (const Access &Each : Accesses)
    emitCall(Each, "__gpu_memprof_naive", {Each.Address});
}

void emitDetailCalls(ArrayRef<Access> Accesses) {
  DenseMap<Value *, uint32_t> Keys;
  for (const Access &Each : Accesses) {
    IRBuilder<> B(Each.At);
    uint32_t Next = xxh3_64bits(Each.At->getFunction()->getName()) + Keys.size();
    Value *Key = B.getInt32(Keys.try_emplace(Each.Object, Next).first->second);
    Value *Shape = B.getInt64(Each.Bytes << ABI_KIND_BITS | Each.Kinds);
    if (Each.Stride.Before)
      emitCall(Each, "__gpu_memprof_loop",
               {Each.Stride.First, Each.Stride.StepBytes, Each.Stride.Count, Shape, Key});
    else
      emitCall(Each, "__gpu_memprof_access", {Each.Address, Shape, Key});
  }
}

} // namespace gpumemprof::host
