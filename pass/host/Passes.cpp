// Chooses the host functions to count in, and runs the steps on each.
#include "host/Passes.h"

#include "Compat.h"
#include "abi/host_counters.h"
#include "host/Emit.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace gpumemprof::host {
namespace {

constexpr StringLiteral Mark = "gpu-memprof", Done = "gpu-memprof-done";

StringRef markFor(Mode Counting, const Module &M) {
  if (Counting != Mode::Merged)
    return Counting == Mode::Naive ? "naive" : "detail";
  return M.getFunction("gpu_memprof_pool_alloc") ? "pools" : "merged";
}

void defineDirectory(Module &M, StringRef Directory) {
  Constant *Text = ConstantDataArray::getString(M.getContext(), Directory);
  appendToUsed(M, new GlobalVariable(M, Text->getType(), true, GlobalValue::WeakAnyLinkage, Text,
                                     "__gpu_memprof_directory"));
}

// A tail call drops its caller from allocations' stacks. Those in a cycle stay, and so do indirect
// ones: a program may need them to run in bounded space.
void keepFrames(Module &M) {
  CallGraph Graph(M);
  for (auto Cycle = scc_begin(&Graph); !Cycle.isAtEnd(); ++Cycle) {
    SmallPtrSet<const Function *, 4> Members;
    for (CallGraphNode *Node : *Cycle)
      Members.insert(Node->getFunction());
    for (CallGraphNode *Node : *Cycle) {
      Function *F = Node->getFunction();
      if (!F || !F->hasFnAttribute(Mark))
        continue;
      for (Instruction &I : instructions(*F))
        if (auto *Call = dyn_cast<CallInst>(&I);
            Call && Call->getTailCallKind() == CallInst::TCK_Tail && Call->getCalledFunction() &&
            !Members.contains(Call->getCalledFunction()))
          Call->setTailCall(false);
    }
  }
}

void count(Function &F, StringRef How, FunctionAnalysisManager &Analyses) {
  Precision Wanted = How == "merged"  ? Precision::Object
                     : How == "pools" ? Precision::Address
                                      : Precision::Call;
  SmallVector<Access> Accesses =
      findAccesses(F, Analyses.getResult<DominatorTreeAnalysis>(F), Wanted);
  if (How == "naive") {
    emitNaiveCalls(Accesses);
  } else if (How == "detail") {
    findStrides(F, Accesses, Analyses);
    emitDetailCalls(Accesses);
  } else if (!Accesses.empty()) {
    SmallVector<Add> Adds = mergeAccesses(F, Accesses, Analyses);
    emitAdds(F, Adds);
  }
}

void announce(Module &M, unsigned Modes) {
  IRBuilder<> B(M.getContext());
  Function *Constructor = createSanitizerCtor(M, "gpu_memprof.module");
  Constructor->addFnAttr(Done);
  B.SetInsertPoint(Constructor->getEntryBlock().getTerminator());
  B.CreateCall(M.getOrInsertFunction("__gpu_memprof_module", B.getVoidTy(), B.getInt32Ty()),
               B.getInt32(Modes));
  appendToGlobalCtors(M, Constructor, /*Priority=*/1);
}

} // namespace

PreservedAnalyses MarkPass::run(Module &M, ModuleAnalysisManager &) {
  Triple Target = tripleOf(M);
  if (Counting == Mode::Off || Target.isAMDGPU() || Target.isNVPTX())
    return PreservedAnalyses::all();
  if (Target.getArch() != Triple::x86_64 || Target.isX32() || !Target.isOSLinux()) {
    M.getContext().emitError("gpu-memprof profiles x86-64 Linux only, not " + Target.str() +
                             "; build this with -fno-gpu-memprof");
    return PreservedAnalyses::all();
  }
  // A resolver runs before the loader has bound the runtime's symbols.
  SmallPtrSet<const Function *, 4> Resolvers;
  for (const GlobalIFunc &Indirect : M.ifuncs())
    Resolvers.insert(Indirect.getResolverFunction());
  for (Function &F : M)
    if (!F.isDeclaration() && !F.hasFnAttribute(Attribute::Naked) && !Resolvers.contains(&F) &&
        !F.hasFnAttribute(Attribute::DisableSanitizerInstrumentation) && !F.hasFnAttribute(Done))
      F.addFnAttr(Mark, markFor(Counting, M));
  if (!Directory.empty() && !M.getNamedValue("__gpu_memprof_directory"))
    defineDirectory(M, Directory);
  return PreservedAnalyses::none();
}

PreservedAnalyses CountPass::run(Module &M, ModuleAnalysisManager &Analyses) {
  if (none_of(M, [](const Function &F) { return F.hasFnAttribute(Mark); }))
    return PreservedAnalyses::all();
  keepFrames(M);
  auto &PerFunction = Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  unsigned Modes = 0;
  for (Function &F : M) {
    if (!F.hasFnAttribute(Mark) || F.isDeclarationForLinker())
      continue;
    StringRef How = F.getFnAttribute(Mark).getValueAsString();
    count(F, How, PerFunction);
    Modes |= How == "detail" ? ABI_DETAIL : ABI_COUNTS;
    // Bitcode that is compiled again must not be counted twice, nor its counting be dropped as pure.
    F.removeFnAttr(Mark);
    F.addFnAttr(Done);
    F.removeFnAttr(Attribute::Memory);
    PerFunction.invalidate(F, PreservedAnalyses::none());
  }
  if (Modes)
    announce(M, Modes);
  return PreservedAnalyses::none();
}

} // namespace gpumemprof::host
