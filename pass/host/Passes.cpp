// Chooses the host functions to count in, and runs the steps on each.
#include "host/Passes.h"

#include "Compat.h"
#include "abi/host_counters.h"
#include "host/Calls.h"
#include "host/Emit.h"
#include "host/Escapes.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace gpumemprof::host {
namespace {

constexpr StringLiteral ModeAttribute = "gpu-memprof", DoneAttribute = "gpu-memprof-done";

StringRef modeName(Mode Counting, const Module &M) {
  if (Counting == Mode::NaiveDetail)
    return "naive-detail";
  if (Counting != Mode::Merged)
    return Counting == Mode::Naive ? "naive" : "detail";
  return M.getFunction("gpu_memprof_pool_alloc") ? "pools" : "merged";
}

void defineText(Module &M, StringRef Name, StringRef Value) {
  if (Value.empty() || M.getNamedValue(Name))
    return;
  Constant *Text = ConstantDataArray::getString(M.getContext(), Value);
  appendToUsed(
      M, new GlobalVariable(M, Text->getType(), true, GlobalValue::WeakAnyLinkage, Text, Name));
}

// A tail call drops its caller from allocations' stacks. Those in a cycle stay, and so do indirect
// ones: a program may need them to run in bounded space.
void removeTailCalls(Module &M) {
  CallGraph Graph(M);
  for (auto Cycle = scc_begin(&Graph); !Cycle.isAtEnd(); ++Cycle) {
    SmallPtrSet<const Function *, 4> Members;
    for (CallGraphNode *Node : *Cycle)
      Members.insert(Node->getFunction());
    for (CallGraphNode *Node : *Cycle) {
      Function *F = Node->getFunction();
      if (!F || !F->hasFnAttribute(ModeAttribute))
        continue;
      for (Instruction &I : instructions(*F))
        if (auto *Call = dyn_cast<CallInst>(&I);
            Call && Call->getTailCallKind() == CallInst::TCK_Tail && Call->getCalledFunction() &&
            !Members.contains(Call->getCalledFunction()))
          Call->setTailCall(false);
    }
  }
}

void instrument(Function &F, StringRef ModeName, FunctionAnalysisManager &Analyses) {
  Precision Wanted = StringSwitch<Precision>(ModeName)
                         .Case("merged", Precision::Object)
                         .Case("pools", Precision::Address)
                         .Case("detail", Precision::Site)
                         .Default(Precision::Call);
  SmallVector<Access> Accesses =
      findAccesses(F, Analyses.getResult<DominatorTreeAnalysis>(F), Wanted);
  if (ModeName == "naive") {
    emitNaiveCalls(Accesses);
  } else if (ModeName == "detail") {
    emitDetailCalls(findGroups(F, Accesses, Analyses));
  } else if (ModeName == "naive-detail") {
    emitDetailCalls(singleGroups(Accesses));
  } else if (!Accesses.empty()) {
    SmallVector<Add> Adds = mergeAccesses(F, Accesses, Analyses);
    emitAdds(F, Adds);
  }
}

// Tells the runtime, when the module is loaded, in which modes its code counts.
void emitModuleConstructor(Module &M, unsigned Modes) {
  IRBuilder<> B(M.getContext());
  Function *Constructor = createSanitizerCtor(M, "gpu_memprof.module");
  Constructor->addFnAttr(DoneAttribute);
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
        !F.hasFnAttribute(Attribute::DisableSanitizerInstrumentation) &&
        !F.hasFnAttribute(DoneAttribute))
      F.addFnAttr(ModeAttribute, modeName(Counting, M));
  defineText(M, "__gpu_memprof_directory", Directory);
  defineText(M, "__memprof_default_options_str", DefaultOptions);
  return PreservedAnalyses::none();
}

PreservedAnalyses CountPass::run(Module &M, ModuleAnalysisManager &Analyses) {
  if (none_of(M, [](const Function &F) { return F.hasFnAttribute(ModeAttribute); }))
    return PreservedAnalyses::all();
  removeTailCalls(M);
  auto &PerFunction = Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  unsigned Modes = 0;
  for (Function &F : M) {
    if (!F.hasFnAttribute(ModeAttribute) || F.isDeclarationForLinker())
      continue;
    StringRef ModeName = F.getFnAttribute(ModeAttribute).getValueAsString();
    emitEscapes(F);
    instrument(F, ModeName, PerFunction);
    Modes |= ModeName.ends_with("detail") ? ABI_DETAIL : ABI_COUNTS;
    // If the bitcode is compiled again, the function must not be instrumented twice. Nor may it
    // still claim to write no memory, or its counting could be optimised away.
    F.removeFnAttr(ModeAttribute);
    F.addFnAttr(DoneAttribute);
    F.removeFnAttr(Attribute::Memory);
    PerFunction.invalidate(F, PreservedAnalyses::none());
  }
  if (Modes)
    emitModuleConstructor(M, Modes);
  return PreservedAnalyses::none();
}

} // namespace gpumemprof::host
