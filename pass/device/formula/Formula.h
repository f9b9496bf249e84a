// Extracts a kernel's formula: the branches, loops and offsets that decide its accesses.
#pragma once

#include "device/Plan.h"

namespace gpumemprof::device {

// `Traced` must be all of the kernel's accesses. The result has no step if one of those things
// depends on anything but the arguments, the ids and the turns of loops.
Formula findFormula(llvm::Function &Kernel, llvm::ArrayRef<Access> Traced);

} // namespace gpumemprof::device
