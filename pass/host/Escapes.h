// Tells the runtime which blocks a function hands to the parts of the C and C++ libraries that count
// no accesses. Other libraries need no such calls: linking one withholds advice on all blocks.
#pragma once

#include "llvm/IR/Function.h"

namespace gpumemprof::host {

void emitEscapes(llvm::Function &F);

} // namespace gpumemprof::host
