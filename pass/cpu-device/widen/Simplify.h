// Brings functions into the form that widening needs.
#pragma once

#include "Retarget.h"

namespace gpumemprof::cpu {

// Afterwards a function has at most one return, and no switch. Each loop has one entry and one
// latch, and its values leave it only through phis. Each lane has its own part of every local
// variable. No access to memory that lanes share is added, moved or removed at -O0.
void simplify(llvm::Module &M, const Device &Target);

} // namespace gpumemprof::cpu
