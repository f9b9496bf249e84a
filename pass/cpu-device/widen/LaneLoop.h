// Writes the code that computes varying values, for one lane or for a vector of lanes.
#pragma once

#include "widen/Frame.h"

namespace gpumemprof::cpu {

// Returns the mask of the lanes that voted yes, or null if the step has no vote.
llvm::Value *emitLaneLoop(Frame &F, const Step &S);

// What one lane has for a value. `Lane` is an i64.
llvm::Value *emitValueOfLane(Frame &F, llvm::Value *V, llvm::Value *Lane);

} // namespace gpumemprof::cpu
