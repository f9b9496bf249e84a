// Makes small widened functions faster, at a cost in code and in the time to compile.
#include "widen/Polish.h"
#include "widen/Passes.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace gpumemprof::cpu {

// The fast paths of library/access.h.
static void inlineAccesses(Function &F) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallInst>(&I);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    if (Callee && !Callee->isDeclaration() && Callee->getName().starts_with("__cpu_"))
      Calls.push_back(Call);
  }
  for (CallInst *Call : Calls) {
    InlineFunctionInfo Info;
    InlineFunction(*Call, Info, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false);
  }
}

void polish(ArrayRef<Function *> Functions) {
  Passes Run;
  for (Function *F : Functions) {
    inlineAccesses(*F);
    Run.run(*F, "mem2reg,sccp,simplifycfg,early-cse,instcombine<no-verify-fixpoint>,simplifycfg");
  }
}

} // namespace gpumemprof::cpu
