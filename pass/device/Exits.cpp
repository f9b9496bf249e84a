// Keeps counting out of the way of lanes that leave.
#include "device/Exits.h"
#include "Compat.h"
#include "device/Accesses.h"

#include "llvm/IR/CFG.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace gpumemprof::device {

// clang calls all assembly convergent.
static bool mayWaitForLanes(const Instruction &I) {
  auto *Call = dyn_cast<CallBase>(&I);
  if (auto *Assembly = Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr) {
    StringRef Text = Assembly->getAsmString();
    return Text.contains(".sync") || Text.contains("bar") || Text.contains("call");
  }
  return Call && Call->isConvergent();
}

static bool mayExitAtOnce(const BasicBlock *Block, SmallPtrSetImpl<const BasicBlock *> &Seen) {
  if (!Seen.insert(Block).second)
    return false;
  for (const Instruction &I : *Block) {
    if (isa<ReturnInst>(I) || endsWorkItem(I))
      return true;
    auto *Intrinsic = dyn_cast<IntrinsicInst>(&I);
    if (I.mayHaveSideEffects() && !(Intrinsic && Intrinsic->isAssumeLikeIntrinsic()))
      return false;
  }
  return any_of(successors(Block), [&](auto *Next) { return mayExitAtOnce(Next, Seen); });
}

bool mayFlushAfter(ArrayRef<BasicBlock *> Cycle) {
  if (!tripleOf(*Cycle.front()->getModule()).isNVPTX() ||
      none_of(Cycle, [](BasicBlock *Block) { return any_of(*Block, mayWaitForLanes); }))
    return true;
  SmallPtrSet<const BasicBlock *, 16> Seen(Cycle.begin(), Cycle.end());
  return none_of(Cycle, [&](BasicBlock *Block) {
    return any_of(successors(Block), [&](BasicBlock *Next) { return mayExitAtOnce(Next, Seen); });
  });
}

} // namespace gpumemprof::device
