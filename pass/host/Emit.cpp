// The lookup of runtime/host/abi.h, in assembly: its slow path then costs the register allocator
// nothing, and adds no blocks for the code generator to work through.
#include "host/Emit.h"

#include "host/abi.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace gpumemprof::host {
namespace {

// In all of these $0 is a free register and $1 the address.

// Leaves the counter at (%rcx,$0,8). With no word in the table it goes to 3, with the address in $0.
std::string lookUp() {
  return "1: lea $1, $0\n"
         "mov __gpu_memprof_table@GOTTPOFF(%rip), %rcx\n"
         "shr $$" +
         std::to_string(ABI_CHUNK_BITS) +
         ", $0\n"
         "mov %fs:(%rcx), %rcx\n"
         "mov (%rcx,$0,8), %rcx\n"
         "lea $1, $0\n"
         "shr %cl, $0\n"
         "and $$-64, %rcx\n"
         "jz 3f\n";
}

// Out of line. The call steps over the red zone.
std::string attach() {
  return ".subsection 2\n"
         "3: mov $0, %rcx\n"
         "lea -128(%rsp), %rsp\n"
         "call *__gpu_memprof_attach@GOTPCREL(%rip)\n"
         "sub $$-128, %rsp\n"
         "jmp 1b\n"
         ".subsection 0";
}

CallInst *emitAssembly(IRBuilder<> &B, const std::string &Text, StringRef ExtraConstraint,
                       Value *Address, Value *Extra) {
  SmallVector<Value *, 2> Operands = {Address};
  if (Extra)
    Operands.push_back(Extra);
  SmallVector<Type *, 2> Types(map_range(Operands, [](Value *V) { return V->getType(); }));
  auto *Assembly = InlineAsm::get(FunctionType::get(B.getPtrTy(), Types, false), Text,
                                  ("=&r,*m," + ExtraConstraint + "~{rcx},~{flags}").str(),
                                  /*hasSideEffects=*/true);
  CallInst *Call = B.CreateCall(Assembly, Operands);
  for (auto [Index, Operand] : enumerate(Operands))
    if (Operand->getType()->isPointerTy())
      Call->addParamAttr(Index,
                         Attribute::get(B.getContext(), Attribute::ElementType, B.getInt8Ty()));
  Call->addFnAttr(Attribute::NoUnwind);
  return Call;
}

void emitLookUpAndAdd(IRBuilder<> &B, const Add &Each) {
  emitAssembly(B, lookUp() + "addq $2, (%rcx,$0,8)\n" + attach(), "er,", Each.Address, Each.Count);
}

Value *emitLookUp(IRBuilder<> &B, Value *Address) {
  return emitAssembly(B, lookUp() + "lea (%rcx,$0,8), $0\n" + attach(), "", Address, nullptr);
}

// Takes the counter from `Slot`, and fills that first if it is null.
Value *emitLazyLookUp(IRBuilder<> &B, Value *Address, AllocaInst *Slot) {
  return emitAssembly(B,
                      "mov $2, $0\ntest $0, $0\njz 1f\n2:\n.subsection 1\n" + lookUp() +
                          "lea (%rcx,$0,8), $0\nmov $0, $2\njmp 2b\n" + attach(),
                      "*m,", Address, Slot);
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

private:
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
      emitLookUpAndAdd(B, First);
      return;
    }
    Value *Counter = Slot ? emitLazyLookUp(B, First.Address, Slot) : emitLookUp(B, First.Address);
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
};

void emitCall(const Access &Each, StringRef Name, ArrayRef<Value *> Operands) {
  SmallVector<Type *, 2> Types(map_range(Operands, [](Value *V) { return V->getType(); }));
  IRBuilder<> B(Each.At);
  FunctionCallee Callee = Each.At->getModule()->getOrInsertFunction(
      Name, FunctionType::get(B.getVoidTy(), Types, false));
  cast<Function>(Callee.getCallee())->addFnAttr(Attribute::NonLazyBind);
  B.CreateCall(Callee, Operands)->addFnAttr(Attribute::NoUnwind);
}

} // namespace

void emitAdds(Function &F, MutableArrayRef<Add> Adds) {
  MapVector<Value *, SmallVector<Add *, 2>> ByObject;
  for (Add &Each : Adds) {
    if (Each.Object && !F.hasOptNone()) {
      ByObject[Each.Object].push_back(&Each);
    } else {
      IRBuilder<> B(Each.Before);
      emitLookUpAndAdd(B, Each);
    }
  }
  if (ByObject.empty())
    return;
  Emitter Emit(F);
  for (auto &Entry : ByObject)
    Emit.emitForObject(Entry.second);
}

void emitNaiveCalls(ArrayRef<Access> Accesses) {
  for (const Access &Each : Accesses)
    emitCall(Each, "__gpu_memprof_naive", {Each.Address});
}

void emitDetailCalls(ArrayRef<Access> Accesses) {
  for (const Access &Each : Accesses) {
    Value *Shape = ConstantInt::get(Type::getInt64Ty(Each.At->getContext()),
                                    Each.Bytes << ABI_KIND_BITS | Each.Kinds);
    emitCall(Each, "__gpu_memprof_access", {Each.Address, Shape});
  }
}

} // namespace gpumemprof::host
