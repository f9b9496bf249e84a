// Instruments a device module: gives each kernel its plan and its two clones.
#include "Compat.h"
#include "device/Clones.h"
#include "device/Counting.h"
#include "device/formula/Formula.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace gpumemprof::device {

uint64_t Options::features() const {
  if (Counting != Mode::Merged)
    return Counting == Mode::Detail ? GPU_DETAIL : GPU_NAIVE;
  return Flushing == Flush::Unit ? GPU_FOR_CPU_DEVICE : 0;
}

// Moves the counters into registers. None of these passes moves or adds an access.
static void tidy(Function &F, FunctionAnalysisManager &Analyses) {
  FunctionPassManager Passes;
  Passes.addPass(SROAPass(SROAOptions::PreserveCFG));
  Passes.addPass(InstSimplifyPass());
  Passes.addPass(EarlyCSEPass());
  Passes.addPass(SimplifyCFGPass());
  Passes.addPass(ADCEPass());
  Analyses.invalidate(F, PreservedAnalyses::none());
  Passes.run(F, Analyses);
}

static bool mayEndEarly(const Function &F) {
  return any_of(instructions(F), endsWorkItem);
}

namespace {

class Instrumenter {
public:
  Instrumenter(Module &M, Options Chosen, FunctionAnalysisManager &Analyses)
      : M(M), Chosen(Chosen), Analyses(Analyses), Cloner(M), Lib(M) {
    CalleesMayEndEarly = any_of(M, [](Function &F) { return !isKernel(F) && mayEndEarly(F); });
  }

  void run(ArrayRef<Function *> Kernels) {
    SmallVector<Plan, 0> Plans;
    SmallVector<bool> Calls;
    for (Function *Kernel : Kernels) {
      Calls.push_back(Cloner.callsCountedCode(*Kernel));
      Plans.push_back(cloneKernel(*Kernel, Calls.back()));
    }
    uint64_t CalleeSites = cloneCallees();
    SmallVector<GlobalValue *> Variables;
    for (auto [Kernel, Described, HasCalls] : zip_equal(Kernels, Plans, Calls)) {
      Described.Header.untraced_count += HasCalls ? CalleeSites + 1 : 0;
      Described.Header.lookup_count += HasCalls ? CalleeSites + 1 : 0;
      Variables.push_back(addPlan(*Kernel, Described));
    }
    if (!Variables.empty())
      appendToCompilerUsed(M, Variables);
    Lib.dropUnused();
  }

private:
  FunctionAccesses accessesOf(Function &Clone) {
    Cloner.resolvePointers(Clone);
    return findAccesses(Clone, NextSite);
  }

  void finish(Function &Clone) {
    Cloner.redirectCalls(Clone);
    Lib.inlineCalls();
    if (!Clone.hasOptNone())
      tidy(Clone, Analyses);
  }

  void addBlocksClone(Function &Kernel, bool HasCalls, Plan &Described) {
    Function &Clone = *Cloner.cloneKernel(Kernel, GPU_BLOCKS_SUFFIX);
    FunctionAccesses Untraced = accessesOf(Clone);
    SmallVector<Access> Traced(
        make_filter_range(Untraced.Counted, [](const Access &A) { return A.IsTraced; }));
    erase_if(Untraced.Counted, [](const Access &A) { return A.IsTraced; });
    Described.Header.untraced_count = Untraced.Counted.size() + Untraced.Opaque.size();
    if (Untraced.empty() && !HasCalls)
      Described.Counts = findFormula(Clone, Traced);
    countBlocks(Clone, Traced, Chosen, Lib, Described);
    countLookups(Clone, Untraced, Chosen, Lib);
    finish(Clone);
  }

  Plan cloneKernel(Function &Kernel, bool HasCalls) {
    Plan Described;
    Described.Header.features = Chosen.features();
    Function &Clone = *Cloner.cloneKernel(Kernel, GPU_LOOKUP_SUFFIX);
    FunctionAccesses All = accessesOf(Clone);
    Described.Header.lookup_count = All.Counted.size() + All.Opaque.size();
    Described.Header.untraced_count = Described.Header.lookup_count;

    // A work-item that ends in the middle of a block does not make all of the block's accesses.
    bool CanCountBlocks =
        Chosen.Counting == Mode::Merged && !CalleesMayEndEarly && !mayEndEarly(Kernel);
    if (CanCountBlocks && any_of(All.Counted, [](const Access &A) { return A.IsTraced; }))
      addBlocksClone(Kernel, HasCalls, Described);
    else
      Cloner.addEmptyClone(Kernel, GPU_BLOCKS_SUFFIX);
    if (All.empty() && !HasCalls)
      Described.Counts = findFormula(Clone, {});

    countLookups(Clone, All, Chosen, Lib);
    finish(Clone);
    NextSite += All.Counted.size();
    return Described;
  }

  // Returns how many sites they have.
  uint64_t cloneCallees() {
    unsigned FirstSite = NextSite;
    for (Function *Clone = Cloner.takeNewClone(); Clone; Clone = Cloner.takeNewClone()) {
      FunctionAccesses All = accessesOf(*Clone);
      countLookups(*Clone, All, Chosen, Lib);
      finish(*Clone);
      NextSite += All.Counted.size();
    }
    for (Function *Fallback : Cloner.fallbacks())
      countLookups(*Fallback, {{}, {&Fallback->getEntryBlock().front()}}, Chosen, Lib);
    Lib.inlineCalls();
    return NextSite - FirstSite;
  }

  Module &M;
  Options Chosen;
  FunctionAnalysisManager &Analyses;
  Clones Cloner;
  Library Lib;
  bool CalleesMayEndEarly;
  unsigned NextSite = 0;
};

} // namespace

PreservedAnalyses CountPass::run(Module &M, ModuleAnalysisManager &Analyses) {
  static constexpr StringLiteral Done = "gpu-memprof.instrumented";
  bool IsDevice = tripleOf(M).isNVPTX() || tripleOf(M).isAMDGCN();
  if (Chosen.Counting == Mode::Off || !IsDevice || M.getNamedMetadata(Done) ||
      M.getModuleFlag("openmp-device") || all_of(M, [](Function &F) { return F.isDeclaration(); }))
    return PreservedAnalyses::all();
  M.getOrInsertNamedMetadata(Done)->addOperand(MDNode::get(M.getContext(), {}));

  SmallVector<Function *> Kernels;
  for (Function &F : M)
    if (!F.isDeclaration() && isKernel(F))
      Kernels.push_back(&F);
  Instrumenter(M, Chosen, Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager())
      .run(Kernels);
  return PreservedAnalyses::none();
}

} // namespace gpumemprof::device
