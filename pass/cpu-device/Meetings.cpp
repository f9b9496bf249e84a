// Makes lanes meet where a GPU's would. Each place where they meet gets a number, and the runtime
// always lets the lanes at the lowest number go on. Numbers follow the control flow, with each loop
// in one piece, and lanes also meet at the end of a loop's turn: so none runs ahead of a lane that
// can still join it.
#include "Retarget.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace gpumemprof::cpu {

namespace {

enum Effect : unsigned { Nothing = 0, MeetsWave = 1, MeetsGroup = 2, Polls = 4 };

// What each function does, itself or through calls.
class Effects {
public:
  explicit Effects(Module &M) {
    for (Function &F : M)
      Known[&F] = F.getName().starts_with(WavePrefix)    ? MeetsWave
                  : F.getName().starts_with(GroupPrefix) ? MeetsGroup
                                                         : Nothing;
    for (bool Changed = true; Changed;) {
      Changed = false;
      for (Function &F : M) {
        unsigned All = Known[&F];
        for (Instruction &I : instructions(F))
          All |= of(I);
        Changed |= std::exchange(Known[&F], All) != All;
        if (F.hasAddressTaken())
          Changed |= std::exchange(Indirect, Indirect | All) != (Indirect | All);
      }
    }
  }

  unsigned of(const Function &F) const { return Known.lookup(&F); }

  unsigned of(const Instruction &I) const {
    if (auto *Call = dyn_cast<CallInst>(&I)) {
      auto *Callee = dyn_cast<Function>(Call->getCalledOperand()->stripPointerCastsAndAliases());
      return Callee ? of(*Callee) : Indirect;
    }
    return (I.isAtomic() || I.isVolatile()) && !I.use_empty() ? Polls : Nothing;
  }

private:
  DenseMap<const Function *, unsigned> Known;
  unsigned Indirect = 0;
};

class Numbering {
public:
  Numbering(Function &F, const Effects &Effects, uint32_t &NextPlace)
      : F(F), Does(Effects), Dominators(F), Loops(Dominators), NextPlace(NextPlace) {}

  void run() {
    ReversePostOrderTraversal<Function *> Order(&F);
    for (BasicBlock *Block : Order) {
      Loop *Innermost = Loops.getLoopFor(Block);
      if (Loops.isLoopHeader(Block))
        Members[Innermost->getParentLoop()].push_back(Block);
      Members[Innermost].push_back(Block);
    }
    number(nullptr);
    for (auto &[Header, Latches, Place, IsPolling] : Turns) {
      IRBuilder<> B(SplitBlockPredecessors(Header, Latches, ".turn")->getTerminator());
      if (IsPolling)
        callRuntime(B, RuntimePrefix + "poll", B.getVoidTy(), {});
      if (Place)
        meet(B, Place);
    }
  }

  static void meet(IRBuilder<> &B, uint32_t Place) {
    callRuntime(B, WavePrefix + "wave_barrier", B.getInt64Ty(), B.getInt64(Place));
  }

private:
  static void callRuntime(IRBuilder<> &B, const Twine &Name, Type *Result, ArrayRef<Value *> Arg) {
    auto *Type = Arg.empty() ? FunctionType::get(Result, false)
                             : FunctionType::get(Result, Arg[0]->getType(), false);
    B.CreateCall(B.GetInsertBlock()->getModule()->getOrInsertFunction(Name.str(), Type), Arg);
  }

  static bool isMeeting(const Instruction &I) {
    const Function *Callee = cast<CallInst>(I).getCalledFunction();
    return Callee && Callee->isDeclaration();
  }

  void number(Loop *Current) {
    for (BasicBlock *Block : Members.lookup(Current)) {
      if (Loop *Inner = Loops.getLoopFor(Block); Inner != Current) {
        number(Inner);
        continue;
      }
      for (Instruction &I : make_early_inc_range(*Block))
        if (Does.of(I) & MeetsWave)
          numberCall(cast<CallInst>(I));
    }
    if (Current)
      planTurn(*Current);
  }

  void numberCall(CallInst &Call) {
    IRBuilder<> B(&Call);
    if (isMeeting(Call))
      return Call.setArgOperand(0, B.getInt64(NextPlace++));
    callRuntime(B, RuntimePrefix + "enter", B.getVoidTy(), B.getInt32(NextPlace++));
    Call.setTailCall(false);
    B.SetInsertPoint(Call.getNextNode());
    callRuntime(B, RuntimePrefix + "leave", B.getVoidTy(), {});
  }

  void planTurn(Loop &L) {
    SmallSetVector<BasicBlock *, 4> Latches;
    for (BasicBlock *Block : predecessors(L.getHeader()))
      if (L.contains(Block))
        Latches.insert(Block);
    bool IsPolling = false, CanOvertake = false;
    for (BasicBlock *Block : L.blocks()) {
      // Lanes that all pass the same meetings in every turn stay together by those alone.
      bool OnceATurn = Loops.getLoopFor(Block) == &L && all_of(Latches, [&](BasicBlock *Latch) {
                         return Dominators.dominates(Block, Latch);
                       });
      for (Instruction &I : *Block) {
        IsPolling |= (Does.of(I) & Polls) != 0;
        CanOvertake |= (Does.of(I) & MeetsWave) && !(OnceATurn && isMeeting(I));
      }
    }
    if (IsPolling || CanOvertake)
      Turns.push_back(
          {L.getHeader(), Latches.takeVector(), CanOvertake ? NextPlace++ : 0, IsPolling});
  }

  struct Turn {
    BasicBlock *Header;
    SmallVector<BasicBlock *, 4> Latches;
    uint32_t Place; // 0 if the lanes need not meet.
    bool IsPolling;
  };

  Function &F;
  const Effects &Does;
  DominatorTree Dominators;
  LoopInfo Loops;
  uint32_t &NextPlace;
  DenseMap<Loop *, SmallVector<BasicBlock *>> Members; // Own blocks, and inner loops' headers.
  SmallVector<Turn> Turns;
};

} // namespace

// Code that counts on a wave's lanes running in step shares its data through volatile accesses to
// shared memory, or through fences.
static bool reliesOnLockstep(const Instruction &I) {
  if (auto *Fence = dyn_cast<FenceInst>(&I)) {
    auto IsBarrier = [](const Instruction *Other) {
      auto *Call = dyn_cast_or_null<CallInst>(Other);
      return Call && Call->getCalledOperand()->getName().starts_with(GroupPrefix);
    };
    auto Scope = [&](StringRef Name) { return I.getContext().getOrInsertSyncScopeID(Name); };
    return is_contained({Scope("wavefront"), Scope("workgroup")}, Fence->getSyncScopeID()) &&
           !IsBarrier(I.getPrevNode()) && !IsBarrier(I.getNextNode());
  }
  const Value *Pointer = getLoadStorePointerOperand(&I);
  if (!Pointer || !I.isVolatile())
    return false;
  unsigned Space = getUnderlyingObject(Pointer)->getType()->getPointerAddressSpace();
  return Space == Shared || Space == Generic;
}

DenseSet<const Function *> orderMeetings(Module &M) {
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (reliesOnLockstep(I)) {
        IRBuilder<> B(&I);
        Numbering::meet(B, 0);
      }
  Effects Does(M);
  DenseSet<const Function *> Meeting;
  uint32_t NextPlace = 1;
  for (Function &F : M) {
    if (Does.of(F) & (MeetsWave | MeetsGroup))
      Meeting.insert(&F);
    if (!F.isDeclaration() && Does.of(F))
      Numbering(F, Does, NextPlace).run();
  }
  return Meeting;
}

} // namespace gpumemprof::cpu
