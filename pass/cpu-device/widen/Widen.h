// Turns functions for one work-item into functions for a whole wave, whose lanes run in step.
//
// A wave goes through a function's blocks in one fixed order, each with a mask of the lanes that
// came to it. What is the same in all lanes ("uniform") is computed once. The rest ("varying") is
// computed in loops over the active lanes, and kept between those in arrays with an element a lane.
#pragma once

#include "Retarget.h"
#include "widen/Locations.h"

namespace gpumemprof::cpu {

struct WideModule {
  Locations Lines;
  llvm::DenseMap<const llvm::Function *, uint64_t> StackBytes; // With what the function calls.
  uint64_t LargestFrameBytes = 0;
  llvm::SmallVector<llvm::Function *> WorthPolishing;
};

// Each function keeps its name. Its parameters become: the cpu_wave, the mask of active lanes, an
// array for the result if that is varying, and its own, of which the varying ones are arrays.
WideModule widen(llvm::Module &M, const Device &Target);

} // namespace gpumemprof::cpu
