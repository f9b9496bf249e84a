// The steps that turn optimised amdgcn or nvptx IR into IR for the CPU device.
#pragma once

#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace gpumemprof::cpu {

enum AddressSpace : unsigned { Generic = 0, Global = 1, Shared = 3, ReadOnly = 4, Private = 5 };

// The prefixes of the runtime's functions; runtime/abi/cpu_device.h explains them.
constexpr llvm::StringLiteral RuntimePrefix = "__cpu_device_", WavePrefix = "__cpu_device_wave_";

// A function that stands for the runtime's __cpu_device_warp_X until its callers are widened.
constexpr llvm::StringLiteral WarpPrefix = "__cpu_warp_";

// Marks a function that the runtime calls, with one block of arguments for all lanes.
constexpr llvm::StringLiteral KernelAttribute = "cpu-device-kernel";

struct Device {
  std::string Architecture; // The GPU that the IR was optimised for.
  unsigned WaveSize;
  bool HasAvx2, Optimises;
  void *Runtime;                 // From dlopen: what it exports is what kernels may call.
  llvm::MemoryBufferRef Library; // The bitcode of library/.

  bool isNvidia() const { return llvm::StringRef(Architecture).starts_with("sm_"); }
};

// Ends the link with one line that says what cannot run, and where it is.
[[noreturn]] void refuse(const llvm::Twine &What, const llvm::Instruction *Where);

// Leaves a module for the CPU that exports only its cpu_module.
void retarget(llvm::Module &M, const Device &Target, const llvm::DataLayout &CpuLayout);

} // namespace gpumemprof::cpu
