// Keeps counting out of the way of lanes that leave.
//
// On NVIDIA, a shuffle or a barrier waits for every lane that has not exited. ptxas may make lanes
// that leave a loop wait for those still in it before they run any more code. So a lane that went
// straight to its exit must still do so, or the two may wait for each other.
#pragma once

#include "llvm/IR/BasicBlock.h"

namespace gpumemprof::device {

// Whether code may be added where lanes leave these blocks, which form a cycle.
bool mayFlushAfter(llvm::ArrayRef<llvm::BasicBlock *> Cycle);

} // namespace gpumemprof::device
