// The pass behind -fgpu-memprof-use and -fgpu-memprof-place.
#pragma once

#include "llvm/IR/PassManager.h"

namespace gpumemprof::paths {

enum class Purpose { Hints, Placement };

// Makes the calls on a file's paths keep the thread's state (abi/call_paths.h). It runs last, so
// that it hinders no optimisation, and knows inlined calls by their debug locations.
struct FollowPass : llvm::PassInfoMixin<FollowPass> {
  FollowPass(Purpose Goal, std::string File) : Goal(Goal), File(std::move(File)) {}
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);
  static bool isRequired() { return true; }
  Purpose Goal;
  std::string File;
};

} // namespace gpumemprof::paths
