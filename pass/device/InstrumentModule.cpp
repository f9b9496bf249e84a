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
      : Chosen(Chosen), Analyses(Analyses), Declared(M), Cloner(M, withShared()), Lib(M) {
    CalleesMayEndEarly = any_of(M, [](Function &F) { return !isKernel(F) && mayEndEarly(F); });
  }

  void run(ArrayRef<Function *> Kernels) {
    SmallVector<Plan, 0> Plans;
    for (Function *Kernel : Kernels)
      Plans.push_back(cloneKernel(*Kernel));
    VariableSet SharedInCallees;
    uint64_t CalleeSites = cloneCallees(SharedInCallees);
    for (Plan &Described : Plans) {
      if (Described.HasCalls) {
        Described.Header.untraced_count += CalleeSites + 1;
        Described.Header.lookup_count += CalleeSites + 1;
        Described.SharedVariables.insert(SharedInCallees.begin(), SharedInCallees.end());
      }
      Described.VariableRows = Declared.describe(Described.SharedVariables, Places);
    }
    Places.CallsOtherUnits = !Cloner.fallbacks().empty();
    // nvlink refuses a callee with more registers than its kernel may have, and a clone has more.
    if (Places.CallsOtherUnits)
      for (Function *Clone : ClonesWithCalls)
        liftRegisterBounds(*Clone);
    addPlans(Kernels, Plans, Places);
    Lib.dropUnused();
  }

private:
  bool withShared() const { return Chosen.Counting == Mode::Detail; }

  FunctionAccesses accessesOf(Function &Clone) {
    Cloner.resolvePointers(Clone);
    return findAccesses(Clone, withShared());
  }

  void noteVariables(const FunctionAccesses &All, VariableSet &SharedOnes) {
    for (const Access &A : All.Counted) {
      SharedOnes.insert(A.SharedVariables.begin(), A.SharedVariables.end());
      if (isSymbol(A.Object))
        Declared.indexOf(*cast<GlobalVariable>(A.Object));
    }
  }

  void number(FunctionAccesses &All) {
    for (Access &A : All.Counted)
      A.Number = Places.addSite(*A.At);
  }

  void finish(Function &Clone) {
    if (isKernel(Clone) && Cloner.callsCountedCode(Clone))
      ClonesWithCalls.push_back(&Clone);
    Cloner.redirectCalls(Clone);
    Lib.inlineCalls();
    if (!Clone.hasOptNone())
      tidy(Clone, Analyses);
  }

  void addBlocksClone(Function &Kernel, const FunctionAccesses &Numbered, Plan &Described) {
    Function &Clone = *Cloner.cloneKernel(Kernel, GPU_BLOCKS_SUFFIX);
    FunctionAccesses Untraced = accessesOf(Clone);
    for (auto [A, Same] : zip_equal(Untraced.Counted, Numbered.Counted))
      A.Number = Same.Number;
    SmallVector<Access> Traced(
        make_filter_range(Untraced.Counted, [](const Access &A) { return A.IsTraced; }));
    erase_if(Untraced.Counted, [](const Access &A) { return A.IsTraced; });
    Described.Header.untraced_count = Untraced.Counted.size() + Untraced.Opaque.size();
    if (Untraced.empty() && !Described.HasCalls)
      Described.Counts = findFormula(Clone, Traced);
    countBlocks(Clone, Traced, Chosen, Lib, Declared, Described);
    countLookups(Clone, Untraced, Chosen, Lib);
    finish(Clone);
  }

  Plan cloneKernel(Function &Kernel) {
    Plan Described;
    Described.HasCalls = Cloner.callsCountedCode(Kernel);
    Described.Header.features = Chosen.features();
    Function &Clone = *Cloner.cloneKernel(Kernel, GPU_LOOKUP_SUFFIX);
    FunctionAccesses All = accessesOf(Clone);
    number(All);
    noteVariables(All, Described.SharedVariables);
    Described.Header.lookup_count = All.Counted.size() + All.Opaque.size();
    Described.Header.untraced_count = Described.Header.lookup_count;

    // A work-item that ends in the middle of a block does not make all of the block's accesses.
    bool CanCountBlocks =
        Chosen.Counting == Mode::Merged && !CalleesMayEndEarly && !mayEndEarly(Kernel);
    if (CanCountBlocks && any_of(All.Counted, [](const Access &A) { return A.IsTraced; }))
      addBlocksClone(Kernel, All, Described);
    else
      Cloner.addEmptyClone(Kernel, GPU_BLOCKS_SUFFIX);
    if (All.empty() && !Described.HasCalls)
      Described.Counts = findFormula(Clone, {});

    countLookups(Clone, All, Chosen, Lib);
    finish(Clone);
    return Described;
  }

  // Returns how many sites they have.
  uint64_t cloneCallees(VariableSet &SharedOnes) {
    uint64_t Sites = 0;
    for (Function *Clone = Cloner.takeNewClone(); Clone; Clone = Cloner.takeNewClone()) {
      FunctionAccesses All = accessesOf(*Clone);
      number(All);
      noteVariables(All, SharedOnes);
      countLookups(*Clone, All, Chosen, Lib);
      finish(*Clone);
      Sites += All.Counted.size();
    }
    for (Function *Fallback : Cloner.fallbacks())
      countLookups(*Fallback, {{}, {&Fallback->getEntryBlock().front()}}, Chosen, Lib);
    Lib.inlineCalls();
    return Sites;
  }

  Options Chosen;
  FunctionAnalysisManager &Analyses;
  Variables Declared;
  Sources Places;
  Clones Cloner;
  Library Lib;
  SmallVector<Function *> ClonesWithCalls;
  bool CalleesMayEndEarly;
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
