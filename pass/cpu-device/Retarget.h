// The steps that turn optimised amdgcn IR into IR for the CPU device.
#pragma once

#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/IRBuilder.h"

namespace gpumemprof::cpu {

enum AddressSpace : unsigned { Generic = 0, Global = 1, Shared = 3, ReadOnly = 4, Private = 5 };

// The prefixes of the runtime's functions; runtime/abi/cpu_device.h explains them.
constexpr llvm::StringLiteral RuntimePrefix = "__cpu_device_", WavePrefix = "__cpu_device_wave_",
                              GroupPrefix = "__cpu_device_group_";

struct Device {
  std::string Architecture; // The GPU that the IR was optimised for.
  unsigned WaveSize;
  bool HasAvx2;
  void *Runtime; // From dlopen: what it exports is what kernels may call.
};

// Ends the link with one line that says what cannot run, and where it is.
[[noreturn]] void refuse(const llvm::Twine &What, const llvm::Instruction *Where);

// Loads a field of the running work-item's cpu_item, or of its cpu_group.
llvm::Value *loadItemField(llvm::IRBuilder<> &B, llvm::Type *Type, llvm::Value *Offset);
llvm::Value *loadGroupField(llvm::IRBuilder<> &B, llvm::Type *Type, llvm::Value *Offset);

// Replaces the GPU's intrinsics, library calls and assembly, or refuses them.
void lowerBuiltins(llvm::Module &M, const Device &Target);

// Numbers the places where lanes meet in the order in which a wave reaches them. Returns the
// functions in which work-items meet, directly or through calls.
llvm::DenseSet<const llvm::Function *> orderMeetings(llvm::Module &M);

// Does all of the above, and leaves a module that exports only its cpu_module. The module still has
// the GPU's data layout, by which kernel arguments are laid out.
void retarget(llvm::Module &M, const Device &Target);

} // namespace gpumemprof::cpu
