// Replaces inline PTX and NVVM's intrinsics.
#pragma once

#include "Library.h"

namespace gpumemprof::cpu {

// They become plain IR, or calls to the library or the runtime. Any other is refused.
void translatePtx(llvm::Module &M, Library &Lib);

} // namespace gpumemprof::cpu
