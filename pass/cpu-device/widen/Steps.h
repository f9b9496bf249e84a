// Cuts a block into steps, so that no lane can tell that the lanes do not run at the same time.
#pragma once

#include "widen/Schedule.h"

namespace gpumemprof::cpu {

// Whether the instruction has a form for a vector of lanes that inactive lanes may run too.
bool fitsVectors(const llvm::Instruction &I);

BlockPlan cutIntoSteps(llvm::BasicBlock &Block, const Schedule &Plan, const Divergence &Lanes);

} // namespace gpumemprof::cpu
