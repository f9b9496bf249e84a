// The passes that make kernels count their accesses.
#pragma once

#include "Mode.h"

#include "llvm/IR/PassManager.h"

namespace gpumemprof::device {

// How counts leave a work-item's registers.
enum class Flush {
  Wave, // Summed over the wave, then one atomic.
  Unit, // Added to lines that the compute unit owns: for the CPU device.
};

struct Options {
  Mode Counting;
  Flush Flushing;

  // The gpu_features of code built this way.
  uint64_t features() const;
};

// Runs first. On the host, it registers the plans and the clones that CountPass adds on the
// device. On the device, it marks the device libraries' accesses before inlining mixes them in.
struct PreparePass : llvm::PassInfoMixin<PreparePass> {
  explicit PreparePass(Options Chosen) : Chosen(Chosen) {}
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);
  static bool isRequired() { return true; }
  Options Chosen;
};

// Runs last, and only changes device modules.
struct CountPass : llvm::PassInfoMixin<CountPass> {
  explicit CountPass(Options Chosen) : Chosen(Chosen) {}
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &Analyses);
  static bool isRequired() { return true; }
  Options Chosen;
};

} // namespace gpumemprof::device
