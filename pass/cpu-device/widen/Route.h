// The order in which a wave goes through a function's blocks, and where lanes may be waiting.
//
// A wave always runs the first stop at which lanes wait. Each block follows its predecessors and
// each loop is in one piece, so lanes that took different ways are together again at the first
// block that the ways have in common.
#pragma once

#include "widen/Divergence.h"

#include "llvm/ADT/SparseBitVector.h"

namespace gpumemprof::cpu {

// Numbers of stops.
using StopSet = llvm::SparseBitVector<>;

// A block, or the end of a loop, where lanes wait to take another turn together.
struct Stop {
  llvm::BasicBlock *Block; // The loop's header, at its end.
  bool EndsLoop;
  // The ways on. Lanes that go to two stops in one branch are split between them.
  llvm::SmallVector<unsigned, 2> Targets = {};
  bool SplitsLanes = false;
  StopSet OthersMayWaitAt = {}; // While the wave is here.
  bool MayBeEmpty = false;      // The wave may come here and find no lane.
  bool MayLoseLanes = false; // A CUDA warp may be split here, and go on with fewer lanes or none.
  llvm::SmallVector<unsigned, 2> LoopExits = {}; // Of a loop that may lose lanes at its end.
};

// Whether the block may be part of a wait for another wave.
bool polls(const llvm::BasicBlock &Block);

llvm::SmallVector<Stop, 0> planRoute(llvm::Function &F, const Divergence &Lanes);

// Where lanes may wait once those at the stop have gone to `Targets`.
inline StopSet candidatesAfter(const Stop &At, llvm::ArrayRef<unsigned> Targets) {
  StopSet Candidates = At.OthersMayWaitAt;
  for (unsigned Target : Targets)
    Candidates.set(Target);
  return Candidates;
}

// Whether lanes that go from the stop to `Target` run there at once, since none wait earlier.
inline bool goesStraightTo(const Stop &At, unsigned Target) {
  return At.OthersMayWaitAt.empty() || Target <= unsigned(At.OthersMayWaitAt.find_first());
}

} // namespace gpumemprof::cpu
