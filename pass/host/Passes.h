// The passes that make host code count its accesses.
#pragma once

#include "Mode.h"

#include "llvm/IR/PassManager.h"

namespace gpumemprof::host {

// Runs first, and only marks functions with their mode. So under LTO, where counting waits for the
// linker, objects that were built without the flag stay as they are.
struct MarkPass : llvm::PassInfoMixin<MarkPass> {
  MarkPass(Mode Counting, std::string Directory, std::string DefaultOptions)
      : Counting(Counting), Directory(std::move(Directory)),
        DefaultOptions(std::move(DefaultOptions)) {}
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);
  static bool isRequired() { return true; }
  Mode Counting;
  std::string Directory, DefaultOptions;
};

// Runs last, so that it counts the accesses of the optimised code and hinders no optimisation.
struct CountPass : llvm::PassInfoMixin<CountPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &Analyses);
  static bool isRequired() { return true; }
};

} // namespace gpumemprof::host
