// Writes the steps of a kernel's formula. They follow its control flow, but skip each part in which
// nothing happens that the formula needs.
#include "device/formula/Formula.h"
#include "device/formula/Expressions.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace gpumemprof::device {

namespace {

using StepIndex = uint16_t;

class StepWriter {
public:
  StepWriter(Function &Kernel, ArrayRef<Access> Traced)
      : Kernel(Kernel), Dominators(Kernel), PostDominators(Kernel), Loops(Dominators),
        Values(Kernel.getDataLayout(), Loops) {
    for (auto [Index, A] : enumerate(Traced))
      AccessesOf[A.At->getParent()].push_back({Index, Values.nodeOf(A.Address)});
    ReversePostOrderTraversal<const Function *> Order(&Kernel);
    if (containsIrreducibleCFG<const BasicBlock *>(Order, Loops) || Traced.size() > GPU_MAX_STEPS)
      Values.HasFailed = true;
  }

  // Writing steps may show that more phis and loops are needed, and so that less can be skipped.
  Formula run() {
    size_t Needed = SIZE_MAX;
    while (!Values.HasFailed && Needed != Values.Phis.size() + Values.UsedLoops.size()) {
      Needed = Values.Phis.size() + Values.UsedLoops.size();
      Steps.clear();
      Written.clear();
      add(GPU_END);
      StepIndex First = stepAt(&Kernel.getEntryBlock(), nullptr);
      Steps.push_back(gpu_step(Steps[First]));
    }
    return Values.HasFailed ? Formula() : Formula{Values.Nodes, Steps};
  }

private:
  static constexpr StepIndex End = 0;

  StepIndex fail() {
    Values.HasFailed = true;
    return End;
  }

  StepIndex add(gpu_action Action, unsigned Subject = 0, NodeIndex Node = 0, StepIndex Other = End,
                StepIndex Next = End) {
    if (Steps.size() + 1 == GPU_MAX_STEPS)
      return fail();
    Steps.push_back({uint16_t(Action), uint16_t(Subject), Node, Other, Next});
    return Steps.size() - 1;
  }

  bool hasNeededPhi(BasicBlock *Block) const {
    return Block && any_of(Block->phis(), [&](PHINode &Phi) { return Values.Phis.contains(&Phi); });
  }

  bool matters(BasicBlock *Block) const {
    return AccessesOf.contains(Block) || hasNeededPhi(Block) ||
           (Loops.isLoopHeader(Block) && Values.UsedLoops.contains(Loops.getLoopFor(Block)));
  }

  // The first block after this one that all ways pass, and that is in no loop inside `Within`. Null
  // stands for the kernel's end.
  BasicBlock *joinAfter(BasicBlock *Block, Loop *Within) const {
    do
      Block = PostDominators.getNode(Block)->getIDom()->getBlock();
    while (Block && Loops.getLoopDepth(Block) > (Within ? Within->getLoopDepth() : 0));
    return Block;
  }

  bool canSkip(BasicBlock *From, BasicBlock *Join, Loop *Within) const {
    SmallSetVector<BasicBlock *, 16> Between(succ_begin(From), succ_end(From));
    for (size_t Next = 0; Next < Between.size(); ++Next) {
      BasicBlock *Block = Between[Next];
      if (Block == Join)
        continue;
      if (matters(Block))
        return false;
      Between.insert(succ_begin(Block), succ_end(Block));
    }
    return !hasNeededPhi(Join) && (!Join || Loops.getLoopFor(Join) == Within);
  }

  // For work-items that come to the block in a turn of `Within`, which may be null.
  StepIndex stepAt(BasicBlock *Block, Loop *Within) {
    if (!Block || Values.HasFailed)
      return End;
    if (auto Known = Written.find({Block, Within}); Known != Written.end())
      return Known->second;
    StepIndex First =
        Loops.getLoopFor(Block) == Within ? writeBlock(Block, Within) : writeLoop(Block, Within);
    Written[{Block, Within}] = First;
    return First;
  }

  StepIndex stepAlong(BasicBlock *From, BasicBlock *To, Loop *Within) {
    StepIndex Next = stepAt(To, Within);
    for (size_t Number = 0; Number < Values.Phis.size(); ++Number)
      if (PHINode *Phi = Values.Phis[Number]; Phi->getParent() == To)
        Next = add(GPU_BIND, Number, Values.nodeOf(Phi->getIncomingValueForBlock(From)), End, Next);
    return Next;
  }

  StepIndex writeBlock(BasicBlock *Block, Loop *Within) {
    StepIndex Next = writeWayOn(Block, Within);
    for (auto [Site, Offset] : AccessesOf.lookup(Block))
      Next = add(GPU_ACCESS, Site, Offset, End, Next);
    return Next;
  }

  StepIndex writeWayOn(BasicBlock *Block, Loop *Within) {
    if (succ_empty(Block) || (Within && Block == Within->getLoopLatch()))
      return End;
    if (BasicBlock *Only = Block->getSingleSuccessor())
      return stepAlong(Block, Only, Within);
    if (BasicBlock *Join = joinAfter(Block, Within); canSkip(Block, Join, Within))
      return stepAt(Join, Within);
    auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
    if (!Branch)
      return fail();
    StepIndex Then = stepAlong(Block, Branch->getSuccessor(0), Within);
    return writeBranch(Branch->getCondition(), Then,
                       stepAlong(Block, Branch->getSuccessor(1), Within));
  }

  StepIndex writeBranch(Value *Condition, StepIndex Then, StepIndex Else) {
    Value *A = nullptr, *B = nullptr;
    if (Values.HasFailed)
      return End;
    if (match(Condition, m_LogicalAnd(m_Value(A), m_Value(B))))
      return writeBranch(A, writeBranch(B, Then, Else), Else);
    if (match(Condition, m_LogicalOr(m_Value(A), m_Value(B))))
      return writeBranch(A, Then, writeBranch(B, Then, Else));
    if (match(Condition, m_Not(m_Value(A))))
      return writeBranch(A, Else, Then);
    if (match(Condition, m_Freeze(m_Value(A))))
      return writeBranch(A, Then, Else);
    auto [Comparison, IsOpposite] = Values.comparisonOf(Condition);
    return add(GPU_BRANCH, 0, Comparison, IsOpposite ? Else : Then, IsOpposite ? Then : Else);
  }

  StepIndex writeLoop(BasicBlock *Header, Loop *Within) {
    if (BasicBlock *Join = joinAfter(Header, Within); canSkip(Header, Join, Within))
      return stepAt(Join, Within);
    Loop *L = Loops.getLoopFor(Header);
    BasicBlock *Latch = L->getLoopLatch();
    auto *Branch = Latch ? dyn_cast<BranchInst>(Latch->getTerminator()) : nullptr;
    if (!Branch || L->getExitingBlock() != Latch || Loops.getLoopFor(Latch) != L ||
        L->getParentLoop() != Within)
      return fail();
    auto [Comparison, IsOpposite] = Values.comparisonOf(Branch->getCondition());
    bool GoesOnIfTrue = Branch->getSuccessor(0) == Header;
    unsigned Number = Values.numberOf(L);
    StepIndex Body = stepAt(Header, L);
    return add(GoesOnIfTrue != IsOpposite ? GPU_LOOP_WHILE : GPU_LOOP_UNTIL, Number, Comparison,
               Body, stepAlong(Latch, L->getExitBlock(), Within));
  }

  Function &Kernel;
  DominatorTree Dominators;
  PostDominatorTree PostDominators;
  LoopInfo Loops;
  Expressions Values;
  // Each site's index, and its offset.
  DenseMap<BasicBlock *, SmallVector<std::pair<unsigned, NodeIndex>>> AccessesOf;
  SmallVector<gpu_step, 0> Steps;
  DenseMap<std::pair<BasicBlock *, Loop *>, StepIndex> Written;
};

} // namespace

Formula findFormula(Function &Kernel, ArrayRef<Access> Traced) {
  return StepWriter(Kernel, Traced).run();
}

} // namespace gpumemprof::device
