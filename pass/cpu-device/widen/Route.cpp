// The order in which a wave goes through a function's blocks, and where lanes may be waiting.
#include "widen/Route.h"
#include "widen/Primitives.h"

#include "llvm/ADT/PostOrderIterator.h"

using namespace llvm;

namespace gpumemprof::cpu {

bool polls(const BasicBlock &Block) {
  bool HasFence = false, HasBarrier = false;
  for (const Instruction &I : Block) {
    if ((I.isAtomic() || I.isVolatile()) && !I.use_empty())
      return true;
    HasFence |= isa<FenceInst>(I);
    HasBarrier |= primitiveOf(&I) == Primitive::WaveCall;
  }
  return HasFence && !HasBarrier;
}

static bool callsDevice(const BasicBlock *Block) {
  return any_of(*Block, [](const Instruction &I) { return asDeviceCall(&I); });
}

namespace {

class Planner {
public:
  Planner(Function &F, const Divergence &Lanes) : Loops(Lanes.controlFlowOf(F).Loops) {
    for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F)) {
      Loop *Innermost = Loops.getLoopFor(Block);
      if (Loops.isLoopHeader(Block))
        Members[Innermost->getParentLoop()].push_back(Block);
      Members[Innermost].push_back(Block);
    }
    addStops(nullptr);
    for (auto [Index, At] : enumerate(Stops)) {
      findTargets(At, Index);
      At.SplitsLanes = !At.EndsLoop && Lanes.splitsLanes(At.Block);
      if (isForNvidia(F))
        findLosses(At, Index);
    }
    while (HasChanged) {
      HasChanged = false;
      for (const Stop &At : Stops)
        leave(At);
    }
  }

  SmallVector<Stop, 0> takeStops() { return std::move(Stops); }

private:
  void addStops(Loop *Current) {
    for (BasicBlock *Block : Members.at(Current)) {
      if (Loop *Inner = Loops.getLoopFor(Block); Inner != Current) {
        addStops(Inner);
      } else {
        StopOfBlock[Block] = Stops.size();
        Stops.push_back({Block, false});
      }
    }
    if (Current) {
      EndOfLoop[Current->getHeader()] = Stops.size();
      Stops.push_back({Current->getHeader(), true});
    }
  }

  void findTargets(Stop &At, unsigned Index) {
    if (At.EndsLoop) {
      At.Targets.push_back(StopOfBlock.at(At.Block));
      return;
    }
    for (const BasicBlock *Next : successors(At.Block))
      At.Targets.push_back(StopOfBlock.at(Next) > Index ? StopOfBlock.at(Next)
                                                        : EndOfLoop.at(Next));
  }

  // Lanes may wait for their own warp in a call, or by polling.
  void findLosses(Stop &At, unsigned Index) {
    if (!At.EndsLoop) {
      At.MayLoseLanes = callsDevice(At.Block);
      return;
    }
    const Loop *L = Loops.getLoopFor(At.Block);
    At.MayLoseLanes =
        any_of(L->blocks(), [](const BasicBlock *B) { return polls(*B) || callsDevice(B); });
    SmallVector<BasicBlock *> Exits;
    L->getUniqueExitBlocks(Exits);
    for (const BasicBlock *Exit : Exits)
      if (StopOfBlock.at(Exit) > Index)
        At.LoopExits.push_back(StopOfBlock.at(Exit));
  }

  // The wave goes to the first of the stops, and the lanes at the others go on waiting.
  void goToFirst(StopSet Candidates, bool MayBeEmpty) {
    if (Candidates.empty())
      return;
    Stop &First = Stops[Candidates.find_first()];
    Candidates.reset(Candidates.find_first());
    HasChanged |= (First.OthersMayWaitAt |= Candidates);
    HasChanged |= MayBeEmpty && !First.MayBeEmpty;
    First.MayBeEmpty |= MayBeEmpty;
  }

  void leave(const Stop &At) {
    if (At.MayBeEmpty || At.MayLoseLanes || At.Targets.empty())
      goToFirst(At.OthersMayWaitAt, true);
    if (At.SplitsLanes)
      return goToFirst(candidatesAfter(At, At.Targets), true);
    for (unsigned Target : At.Targets)
      goToFirst(candidatesAfter(At, Target), !goesStraightTo(At, Target));
  }

  const LoopInfo &Loops;
  // A loop's own blocks and its inner loops' headers. Null stands for the function.
  DenseMap<const Loop *, SmallVector<BasicBlock *>> Members;
  DenseMap<const BasicBlock *, unsigned> StopOfBlock, EndOfLoop;
  SmallVector<Stop, 0> Stops;
  bool HasChanged = true;
};

} // namespace

SmallVector<Stop, 0> planRoute(Function &F, const Divergence &Lanes) {
  return Planner(F, Lanes).takeStops();
}

} // namespace gpumemprof::cpu
