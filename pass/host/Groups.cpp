// Takes accesses out of counted loops, and groups those that keep a fixed distance.
#include "host/Groups.h"

#include "Compat.h"
#include "abi/access_groups.h"
#include "abi/host_counters.h"
#include "host/Merge.h"
#include "host/Paths.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace gpumemprof::host {
namespace {

// Where an access goes. Without a loop, `Step` and `Turns` are null.
struct Place {
  Loop *In = nullptr;
  const SCEV *First = nullptr, *Step = nullptr, *Turns = nullptr;
};

// A group that may still grow.
struct OpenGroup {
  size_t Index;
  Place At;
  int64_t Low, High; // The bytes that its members cover.
  uint64_t Count;
};

class Grouper {
public:
  Grouper(Function &F, FunctionAnalysisManager &Analyses)
      : Dominators(Analyses.getResult<DominatorTreeAnalysis>(F)),
        Loops(Analyses.getResult<LoopAnalysis>(F)),
        Evolution(Analyses.getResult<ScalarEvolutionAnalysis>(F)),
        Expander(makeExpander<SCEVExpander>(Evolution, F.getParent()->getDataLayout())),
        Word(Type::getInt64Ty(F.getContext())) {}

  SmallVector<Group, 0> run(Function &F, ArrayRef<Access> Accesses) {
    DenseMap<Instruction *, SmallVector<const Access *, 1>> ByInstruction;
    for (const Access &Each : Accesses)
      ByInstruction[Each.At].push_back(&Each);
    ReversePostOrderTraversal<Function *> Order(&F);
    // A cycle that is no loop could run a join more often than its branch.
    if (!containsIrreducibleCFG<BasicBlock *>(Order, Loops))
      findJoins(F);
    for (BasicBlock *Block : Order) {
      InBlock = std::move(AtJoins[Block]);
      for (Instruction &I : *Block) {
        for (const Access *Each : ByInstruction.lookup(&I))
          add(*Each);
        if (isBarrier(I))
          InBlock.clear();
      }
      if (BasicBlock *Join = Joins.lookup(Block))
        AtJoins[Join] = std::move(InBlock);
    }
    return std::move(Groups);
  }

private:
  static constexpr size_t MostCandidates = 8;
  using GroupsByObject = DenseMap<Value *, SmallVector<OpenGroup, 1>>;

  // A block's groups stay open in the next block that runs exactly as often, if nothing can be
  // freed on the way.
  void findJoins(Function &F) {
    PostDominatorTree PostDominators(F);
    for (BasicBlock &Block : F) {
      DomTreeNode *After = PostDominators[&Block]->getIDom();
      BasicBlock *Join = After ? After->getBlock() : nullptr;
      if (Join && Dominators.dominates(&Block, Join) &&
          Loops.getLoopFor(&Block) == Loops.getLoopFor(Join) && pathsAreClear(&Block, Join, Loops))
        Joins[&Block] = Join;
    }
  }

  void add(const Access &Each) {
    if (Each.Active || Each.Bytes > ABI_MOST_GROUP_BYTES) {
      Groups.push_back({Each.At, Each.Address, {{&Each, 0}}});
      return;
    }
    Place At = placeOf(Each);
    SmallVector<OpenGroup, 1> &Open = At.In ? InLoops[{At.In, Each.Object}] : InBlock[Each.Object];
    for (OpenGroup &Candidate : reverse(MutableArrayRef(Open).take_back(MostCandidates)))
      if (join(Candidate, Each, At))
        return;
    Open.push_back({Groups.size(), At, 0, int64_t(Each.Bytes), Each.Count});
    Groups.push_back(newGroup(Each, At));
  }

  // Null unless the loop has a preheader, and will make that many whole turns and free nothing.
  const SCEV *turnsOf(Loop &L) {
    auto [Entry, IsNew] = Turns.try_emplace(&L);
    if (!IsNew || !L.getLoopLatch() || L.getExitingBlock() != L.getLoopLatch() ||
        !canHoldCounts(L) || hasInnerCycle(L, Loops) ||
        !(L.getLoopPreheader() || InsertPreheaderForLoop(&L, &Dominators, &Loops, nullptr, false)))
      return Entry->second;
    const SCEV *Backedges = Evolution.getBackedgeTakenCount(&L);
    if (!isa<SCEVCouldNotCompute>(Backedges))
      Entry->second = Evolution.getAddExpr(Evolution.getTruncateOrZeroExtend(Backedges, Word),
                                           Evolution.getOne(Word));
    return Entry->second;
  }

  // A write to one address stays in its loop, where the runtime can see threads take turns.
  Place placeOf(const Access &Each) {
    Place Here = {nullptr, Evolution.getSCEV(Each.Address)};
    Loop *L = Loops.getLoopFor(Each.At->getParent());
    if (!L || !turnsOf(*L) || !Dominators.dominates(Each.At->getParent(), L->getLoopLatch()))
      return Here;
    Place Before = {L, Here.First, Evolution.getZero(Word), turnsOf(*L)};
    auto *Recurrence = dyn_cast<SCEVAddRecExpr>(Here.First);
    if (Recurrence && Recurrence->getLoop() == L && Recurrence->isAffine())
      Before = {L, Recurrence->getStart(), Recurrence->getOperand(1), Before.Turns};
    else if (Each.Kinds & ABI_WRITE || !Evolution.isLoopInvariant(Here.First, L))
      return Here;
    auto IsSafe = [&](const SCEV *Part) {
      return Expander.isSafeToExpandAt(Part, L->getLoopPreheader()->getTerminator());
    };
    return IsSafe(Before.First) && IsSafe(Before.Step) && IsSafe(Before.Turns) ? Before : Here;
  }

  bool join(OpenGroup &Open, const Access &Each, const Place &At) {
    if (Open.At.Step != At.Step || Open.Count + Each.Count > ABI_MOST_MEMBERS)
      return false;
    auto *Distance = dyn_cast<SCEVConstant>(Evolution.getMinusSCEV(At.First, Open.At.First));
    if (!Distance || Distance->getAPInt().abs().ugt(ABI_MOST_GROUP_BYTES))
      return false;
    int64_t Offset = Distance->getAPInt().getSExtValue();
    int64_t Low = std::min(Open.Low, Offset),
            High = std::max(Open.High, Offset + int64_t(Each.Bytes));
    if (High - Low > ABI_MOST_GROUP_BYTES)
      return false;
    Open = {Open.Index, Open.At, Low, High, Open.Count + Each.Count};
    Groups[Open.Index].Members.push_back({&Each, Offset});
    return true;
  }

  Group newGroup(const Access &Each, const Place &At) {
    if (!At.In)
      return {Each.At, Each.Address, {{&Each, 0}}};
    Instruction *Before = At.In->getLoopPreheader()->getTerminator();
    auto Expand = [&](const SCEV *Part) { return Expander.expandCodeFor(Part, nullptr, Before); };
    return {Before, Expand(At.First), {{&Each, 0}}, Expand(At.Step), Expand(At.Turns)};
  }

  DominatorTree &Dominators;
  LoopInfo &Loops;
  ScalarEvolution &Evolution;
  SCEVExpander Expander;
  Type *Word;
  SmallVector<Group, 0> Groups;
  DenseMap<BasicBlock *, BasicBlock *> Joins;
  DenseMap<Loop *, const SCEV *> Turns;
  GroupsByObject InBlock;
  DenseMap<BasicBlock *, GroupsByObject> AtJoins;
  DenseMap<std::pair<Loop *, Value *>, SmallVector<OpenGroup, 1>> InLoops;
};

} // namespace

SmallVector<Group, 0> singleGroups(ArrayRef<Access> Accesses) {
  SmallVector<Group, 0> Groups;
  for (const Access &Each : Accesses)
    Groups.push_back({Each.At, Each.Address, {{&Each, 0}}});
  return Groups;
}

SmallVector<Group, 0> findGroups(Function &F, ArrayRef<Access> Accesses,
                                 FunctionAnalysisManager &Analyses) {
  if (F.hasOptNone())
    return singleGroups(Accesses);
  return Grouper(F, Analyses).run(F, Accesses);
}

} // namespace gpumemprof::host
