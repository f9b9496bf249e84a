// Runs LLVM's own passes on one function at a time.
#pragma once

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Scalar/Scalarizer.h"

namespace gpumemprof::cpu {

class Passes {
public:
  Passes() {
    Builder.registerModuleAnalyses(ModuleAnalyses);
    Builder.registerCGSCCAnalyses(CallGraphAnalyses);
    Builder.registerFunctionAnalyses(FunctionAnalyses);
    Builder.registerLoopAnalyses(LoopAnalyses);
    Builder.crossRegisterProxies(LoopAnalyses, FunctionAnalyses, CallGraphAnalyses, ModuleAnalyses);
  }

  void run(llvm::Function &F, llvm::StringRef Pipeline) {
    llvm::FunctionPassManager Manager;
    llvm::cantFail(Builder.parsePassPipeline(Manager, Pipeline));
    Manager.run(F, FunctionAnalyses);
    FunctionAnalyses.clear();
  }

  // The vectors that the widener makes go across lanes, so it has no use for a lane's own.
  void splitVectors(llvm::Function &F) {
    llvm::ScalarizerPass Scalarizer;
    Scalarizer.setScalarizeLoadStore(true);
    Scalarizer.run(F, FunctionAnalyses);
    FunctionAnalyses.clear();
  }

private:
  llvm::PassBuilder Builder;
  llvm::LoopAnalysisManager LoopAnalyses;
  llvm::FunctionAnalysisManager FunctionAnalyses;
  llvm::CGSCCAnalysisManager CallGraphAnalyses;
  llvm::ModuleAnalysisManager ModuleAnalyses;
};

} // namespace gpumemprof::cpu
