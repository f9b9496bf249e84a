// Brings a module for an NVIDIA card to the conventions that the other steps expect.
#pragma once

#include "Retarget.h"

namespace gpumemprof::cpu {

// Afterwards a kernel is known by its calling convention and has its bounds as an attribute, and no
// function writes to a struct that it was passed.
void normaliseNvptx(llvm::Module &M, const Device &Target);

} // namespace gpumemprof::cpu
