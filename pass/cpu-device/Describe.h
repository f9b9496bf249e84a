// Describes a module and its kernels to the runtime, in the structures of abi/cpu_device.h.
#pragma once

#include "abi/cpu_device.h"
#include "widen/Widen.h"

namespace gpumemprof::cpu {

struct Kernel {
  std::string Name;
  llvm::SmallVector<cpu_argument> Arguments;
  uint64_t ArgumentBytes = 0, SharedBytes = 0, PrivateBytes = 0, MaxGroupSize = 0;
};

// Replaces the kernel by a function that takes one pointer to its arguments. The module must still
// have the GPU's data layout, by which the arguments are laid out.
Kernel packArguments(llvm::Function &F);

struct Contents {
  llvm::SmallVector<Kernel, 0> Kernels;
  llvm::SmallVector<llvm::GlobalVariable *> Variables;
  uint64_t SharedBytes = 0;
};

// Adds the cpu_module.
void describe(llvm::Module &M, const Device &Target, const Contents &All, const WideModule &Wide);

} // namespace gpumemprof::cpu
