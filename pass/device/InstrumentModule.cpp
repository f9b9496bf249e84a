// Instruments a device module: gives each kernel its exact variant, and every function its counters.
#include "Compat.h"
#include "device/InstrumentFunction.h"

#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace gpumemprof::device {

static constexpr unsigned MaxNvidiaGroupSize = 1024;

uint64_t Options::features() const {
  if (Counting != Mode::Merged)
    return Counting == Mode::Detail ? GPU_USES_DETAIL : 0;
  return Flushing == Flush::Unit ? GPU_USES_UNIT_LINES : 0;
}

static SmallVector<MDNode *> annotationsOf(const Function &Kernel) {
  SmallVector<MDNode *> Found;
  if (NamedMDNode *All = Kernel.getParent()->getNamedMetadata("nvvm.annotations"))
    copy_if(All->operands(), std::back_inserter(Found), [&](const MDNode *Annotation) {
      return mdconst::dyn_extract_or_null<Function>(Annotation->getOperand(0)) == &Kernel;
    });
  return Found;
}

static Function *addExactVariant(Function &Kernel) {
  Module &M = *Kernel.getParent();
  ValueToValueMapTy Copies;
  Function *ExactVariant = CloneFunction(&Kernel, Copies);
  ExactVariant->setName(Kernel.getName() + GPU_EXACT_VARIANT_SUFFIX);
  if (Kernel.hasComdat())
    ExactVariant->setComdat(M.getOrInsertComdat(ExactVariant->getName()));
  for (MDNode *Annotation : annotationsOf(Kernel)) {
    SmallVector<Metadata *> Operands(Annotation->operands());
    Operands[0] = ValueAsMetadata::get(ExactVariant);
    M.getNamedMetadata("nvvm.annotations")->addOperand(MDNode::get(M.getContext(), Operands));
  }
  return ExactVariant;
}

// Counters take registers, and NVIDIA refuses to launch a group that needs more than it has. A
// kernel that is held to what the largest group can have always launches.
static void fitLargestGroup(Function &Kernel) {
  static const StringLiteral Bounds[] = {"maxntid", "reqntid", "maxnreg"};
  SmallVector<MDNode *> Annotations = annotationsOf(Kernel);
  for (StringRef Bound : Bounds)
    if (Kernel.hasFnAttribute(("nvvm." + Bound).str()) || any_of(Annotations, [&](MDNode *Node) {
          return cast<MDString>(Node->getOperand(1))->getString().starts_with(Bound);
        }))
      return;
  setNvptxMaxGroupSize(Kernel, MaxNvidiaGroupSize);
}

// Takes back what the optimiser learnt about a function that counting makes untrue.
static void forgetEffects(Function &F) {
  AttributeMask Untrue;
  Untrue.addAttribute(Attribute::Memory)
      .addAttribute(Attribute::Speculatable)
      .addAttribute(Attribute::NoSync)
      .addAttribute("amdgpu-no-workgroup-id-x")
      .addAttribute("amdgpu-no-cluster-id-x");
  F.removeFnAttrs(Untrue);
  F.setConvergent();
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I))
      if (const Function *Callee = Call->getCalledFunction(); Callee && !Callee->isDeclaration())
        Call->removeFnAttrs(Untrue);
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

PreservedAnalyses CountPass::run(Module &M, ModuleAnalysisManager &Analyses) {
  bool IsNvidia = tripleOf(M).isNVPTX();
  if (Chosen.Counting == Mode::Off || !(IsNvidia || tripleOf(M).isAMDGCN()) ||
      M.getNamedGlobal(GPU_CHANNEL_NAME) || M.getModuleFlag("openmp-device"))
    return PreservedAnalyses::all();

  SmallVector<Function *> Functions;
  for (Function &F : M)
    if (!F.isDeclaration() && !F.hasFnAttribute(Attribute::Naked))
      Functions.push_back(&F);
  if (Functions.empty())
    return PreservedAnalyses::all();

  SmallPtrSet<Function *, 8> ExactVariants;
  for (Function *Kernel : to_vector(Functions)) {
    if (!isKernel(*Kernel))
      continue;
    if (IsNvidia)
      fitLargestGroup(*Kernel);
    ExactVariants.insert(Functions.emplace_back(addExactVariant(*Kernel)));
  }

  Library Lib(M, Chosen.features());
  auto &FunctionAnalyses = Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  for (Function *F : Functions) {
    forgetEffects(*F);
    FunctionAccesses Accesses = findAccesses(*F);
    if (Accesses.Counted.empty() && Accesses.Opaque.empty())
      continue;
    for (Access &A : Accesses.Counted)
      A.HasKernelBase &= !ExactVariants.contains(F);
    addCounters(*F, Accesses, Chosen, Lib);
    Lib.inlineCalls();
    if (!F->hasOptNone())
      tidy(*F, FunctionAnalyses);
  }
  Lib.dropUnused();
  return PreservedAnalyses::none();
}

} // namespace gpumemprof::device
