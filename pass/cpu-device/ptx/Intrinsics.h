// NVVM's intrinsics, each as the PTX that it stands for.
#pragma once

#include "llvm/IR/Instructions.h"

namespace gpumemprof::cpu {

// The call's results are numbered first and its arguments after them. One without PTX is refused.
std::string ptxOfIntrinsic(const llvm::CallInst &Call);

} // namespace gpumemprof::cpu
