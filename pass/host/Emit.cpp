// Places the counters' lookups and adds.
#include "host/Emit.h"

#include "abi/host_counters.h"
#include "host/X86.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace gpumemprof::host {
namespace {

// Loads the thread's table. The value may be kept: with an outdated table, lookups are still right,
// and only take the slow path more often.
Instruction *emitTable(Instruction *Before) {
  IRBuilder<> B(Before);
  auto *Table = cast<GlobalVariable>(
      Before->getModule()->getOrInsertGlobal("__gpu_memprof_table", B.getPtrTy()));
  Table->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
  return B.CreateLoad(B.getPtrTy(), Table);
}

// The code generator turns this into one instruction, so a signal handler cannot split it.
void emitAddTo(IRBuilder<> &B, Value *Counter, Value *Count) {
  B.CreateStore(B.CreateAdd(B.CreateLoad(B.getInt64Ty(), Counter, /*isVolatile=*/true), Count),
                Counter, /*isVolatile=*/true);
}

// Any of an object's counters will do for all its accesses, and stays good for as long as the
// object lives. So an add takes the counter of an earlier one that dominates it, across calls too.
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
    Caches.clear();
    while (!Adds.empty()) {
      size_t Sharing = 1;
      while (Sharing < Adds.size() &&
             Dominators.dominates(blockOf(Adds[0]), blockOf(Adds[Sharing])))
        ++Sharing;
      emitWithOneLookUp(*Adds[0], Adds.take_front(Sharing));
      Adds = Adds.drop_front(Sharing);
    }
  }

  void emitAlone(const Add &Each) {
    IRBuilder<> B(Each.Before);
    x86::emitLookUpAndAdd(B, tableFor(Each), Each.Address, Each.Count);
  }

private:
  // The function loads the table once, in a block that dominates all lookups and is in no loop.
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

  // A stack variable that caches the object's counter throughout the outermost loop in which the
  // object stays the same. Null if there is no such loop.
  AllocaInst *cacheFor(const Add &Each) {
    Loop *Outermost = nullptr;
    for (Loop *L = Loops.getLoopFor(blockOf(&Each)); L && L->isLoopInvariant(Each.Object);
         L = L->getParentLoop())
      Outermost = L;
    // After a longjmp, the cache could hold the counter of a later object.
    if (!Outermost || ReturnsTwice)
      return nullptr;
    AllocaInst *&Cache = Caches[Outermost];
    if (!Cache) {
      IRBuilder<> B(&F.getEntryBlock().front());
      Cache = B.CreateAlloca(B.getPtrTy());
      B.SetInsertPoint(Dominators[Outermost->getHeader()]->getIDom()->getBlock()->getTerminator());
      B.CreateStore(Constant::getNullValue(B.getPtrTy()), Cache, /*isVolatile=*/true);
    }
    return Cache;
  }

  void emitWithOneLookUp(const Add &First, ArrayRef<Add *> Sharing) {
    IRBuilder<> B(First.Before);
    AllocaInst *Cache = cacheFor(First);
    if (!Cache && Sharing.size() == 1) {
      emitAlone(First);
      return;
    }
    Value *Counter = Cache ? x86::emitCachedLookUp(B, First.Address, Cache)
                           : x86::emitLookUp(B, tableFor(First), First.Address);
    for (const Add *Each : Sharing) {
      B.SetInsertPoint(Each->Before);
      emitAddTo(B, Counter, Each->Count);
    }
  }

  Function &F;
  DominatorTree Dominators;
  LoopInfo Loops;
  bool ReturnsTwice = F.callsFunctionThatReturnsTwice();
  SmallDenseMap<Loop *, AllocaInst *> Caches;
  Instruction *Table = nullptr;
};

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

} // namespace gpumemprof::host
