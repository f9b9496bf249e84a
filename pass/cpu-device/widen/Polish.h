// Makes small widened functions faster, at a cost in code and in the time to compile.
#pragma once

#include "llvm/IR/Function.h"

namespace gpumemprof::cpu {

// LLVM's optimiser reads the functions, so nothing in them may be undefined for inactive lanes.
void polish(llvm::ArrayRef<llvm::Function *> Functions);

} // namespace gpumemprof::cpu
