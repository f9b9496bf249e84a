// Finds the values that may differ between the active lanes of a wave.
#include "widen/Divergence.h"
#include "widen/Primitives.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace gpumemprof::cpu {

// Whether lanes get different results, or have an effect each, even from the same operands.
static bool isSource(const Instruction &I) {
  if (auto *Local = dyn_cast<AllocaInst>(&I))
    return !Local->isStaticAlloca();
  auto *Call = dyn_cast<CallInst>(&I);
  if (!Call)
    return isa<AtomicRMWInst, AtomicCmpXchgInst>(I);
  if (asDeviceCall(Call))
    return !Call->getCalledFunction();
  if (primitiveOf(Call) != Primitive::None)
    return primitiveOf(Call) == Primitive::LaneElement;
  return !isa<IntrinsicInst>(Call) && !Call->doesNotAccessMemory();
}

Divergence::Divergence(Module &M) {
  for (Function &F : M) {
    if (isWarpFunction(F))
      markSignature(F);
    if (F.isDeclaration())
      continue;
    Flows.try_emplace(&F, F);
    for (Instruction &I : instructions(F))
      if (isSource(I))
        mark(&I);
    F.removeDeadConstantUsers();
    if (F.hasAddressTaken() && !F.hasFnAttribute(KernelAttribute))
      markSignature(F);
  }
  while (!NewlyVarying.empty() || !WithNewBranches.empty()) {
    if (NewlyVarying.empty())
      markJoins(*WithNewBranches.pop_back_val());
    else
      for (const Use &Operand : NewlyVarying.pop_back_val()->uses())
        markUser(Operand);
  }
}

void Divergence::spread(Use &Operand) {
  IRBuilder<> B(cast<Instruction>(Operand.getUser()));
  Operand.set(B.Insert(new FreezeInst(Operand.get())));
  Varying.insert(Operand.get());
}

void Divergence::mark(const Value *V) {
  if (Varying.insert(V).second)
    NewlyVarying.push_back(V);
}

void Divergence::markResult(const Function &F) {
  if (F.getReturnType()->isVoidTy() || !VaryingResults.insert(&F).second)
    return;
  for (const Use &Operand : F.uses())
    if (auto *Call = dyn_cast<CallInst>(Operand.getUser()); Call && Call->isCallee(&Operand))
      mark(Call);
}

void Divergence::markSignature(const Function &F) {
  markResult(F);
  for (const Argument &Parameter : F.args())
    mark(&Parameter);
}

void Divergence::markUser(const Use &Operand) {
  auto *I = cast<Instruction>(Operand.getUser());
  if (isa<BranchInst>(I)) {
    WithNewBranches.insert(I->getFunction());
  } else if (isa<ReturnInst>(I)) {
    markResult(*I->getFunction());
  } else if (const CallInst *Call = asDeviceCall(I)) {
    if (const Function *Callee = Call->getCalledFunction())
      mark(Callee->getArg(Operand.getOperandNo()));
  } else if (primitiveOf(I) == Primitive::Shuffle) {
    if (Operand.getOperandNo() == ShuffledLane)
      mark(I);
  } else if (primitiveOf(I) != Primitive::Ballot) {
    mark(I);
  }
}

bool Divergence::splitsLanes(const BasicBlock *Block) const {
  auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
  return Branch && Branch->isConditional() && isVarying(Branch->getCondition());
}

// All lanes leave at once by an exit that is uniform, and that they all pass once in each turn.
bool Divergence::lanesLeaveApart(const Loop &L, const ControlFlow &Flow) const {
  if (none_of(L.blocks(), [&](const BasicBlock *Block) { return splitsLanes(Block); }))
    return false;
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  return any_of(Exiting, [&](const BasicBlock *Block) {
    return splitsLanes(Block) || Flow.Loops.getLoopFor(Block) != &L ||
           !Flow.Dominators.dominates(Block, L.getLoopLatch());
  });
}

// Whether lanes may come to the block by different ways, or from different turns of a loop.
bool Divergence::lanesComeApart(const BasicBlock &Join, const ControlFlow &Flow) const {
  if (Flow.Loops.isLoopHeader(&Join))
    return false;
  auto DominatorOf = [&](const BasicBlock *Block) {
    return Flow.Dominators.getNode(Block)->getIDom()->getBlock();
  };
  const BasicBlock *Fork = DominatorOf(&Join);
  for (Loop *L = Flow.Loops.getLoopFor(Fork); L && !L->contains(&Join); L = L->getParentLoop())
    if (lanesLeaveApart(*L, Flow))
      return true;
  if (Join.getUniquePredecessor())
    return false;
  SmallSetVector<const BasicBlock *, 8> Between(pred_begin(&Join), pred_end(&Join));
  for (size_t Next = 0; Next < Between.size(); ++Next) {
    const BasicBlock *Block = Between[Next];
    if (splitsLanes(Block))
      return true;
    // What lanes did on the way does not matter once they are all together again.
    while (Block != Fork && Flow.PostDominators.dominates(Block, DominatorOf(Block)))
      Block = DominatorOf(Block);
    if (Block != Fork)
      Between.insert(pred_begin(Block), pred_end(Block));
  }
  return false;
}

void Divergence::markJoins(const Function &F) {
  for (const BasicBlock &Block : F) {
    bool HasUniformPhi = any_of(Block.phis(), [&](const PHINode &Phi) { return !isVarying(&Phi); });
    if (HasUniformPhi && lanesComeApart(Block, controlFlowOf(F)))
      for (const PHINode &Phi : Block.phis())
        mark(&Phi);
  }
}

} // namespace gpumemprof::cpu
