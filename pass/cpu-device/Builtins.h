// Replaces the GPU's intrinsics, library calls and assembly.
#pragma once

#include "Library.h"

namespace gpumemprof::cpu {

// They become plain IR, or calls to the library or the runtime. Any other is refused.
void lowerBuiltins(llvm::Module &M, const Device &Target, Library &Lib);

} // namespace gpumemprof::cpu
