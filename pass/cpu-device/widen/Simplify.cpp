// Brings functions into the form that widening needs.
#include "widen/Simplify.h"
#include "Library.h"
#include "widen/Passes.h"
#include "widen/Spaces.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace gpumemprof::cpu {

static void removeHints(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Hint = dyn_cast<IntrinsicInst>(&I);
    if (Hint && Hint->isAssumeLikeIntrinsic() && Hint->use_empty())
      Hint->eraseFromParent();
  }
}

static void refuseOddCalls(Function &F) {
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    if (Call && (!isa<CallInst>(Call) || Call->hasByValArgument()))
      refuse("a call that unwinds or has a 'byval' argument", Call);
    if (Call && Call->getFunctionType()->isVarArg())
      refuse("a variadic call", Call);
    if (isa<IndirectBrInst>(I))
      refuse("a computed goto", &I);
  }
}

// A card copies a struct through registers, so all lanes have read before any lane writes.
static void stageCopies(Function &F) {
  enum { MostStagedBytes = 1024 };
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Copy = dyn_cast<MemTransferInst>(&I);
    auto *Length = Copy ? dyn_cast<ConstantInt>(Copy->getLength()) : nullptr;
    if (!Length || Length->getZExtValue() > MostStagedBytes ||
        !(spacesOf(Copy->getRawSource()) & spacesOf(Copy->getRawDest())))
      continue;
    IRBuilder<> B(&F.getEntryBlock().front());
    Value *Stage = B.CreateAlloca(ArrayType::get(B.getInt8Ty(), Length->getZExtValue()), Private);
    B.SetInsertPoint(Copy);
    B.CreateMemCpy(Stage, Align(1), Copy->getRawSource(), Align(1), Length);
    B.CreateMemCpy(Copy->getRawDest(), Align(1), Stage, Align(1), Length);
    Copy->eraseFromParent();
  }
}

static void giveEachLaneItsLocals(Function &F, unsigned WaveSize, Library &Lib) {
  SmallVector<AllocaInst *> Locals;
  for (Instruction &I : F.getEntryBlock())
    if (auto *Local = dyn_cast<AllocaInst>(&I); Local && Local->isStaticAlloca())
      Locals.push_back(Local);
  if (Locals.empty())
    return;
  IRBuilder<> B(&F.getEntryBlock().front());
  Value *Lane = B.CreateZExt(Lib.call(B, BuiltinPrefix + "lane_u32", {}), B.getInt64Ty());
  for (AllocaInst *Local : Locals) {
    B.SetInsertPoint(Local);
    uint64_t Bytes =
        alignTo(Local->getAllocationSize(F.getDataLayout()).value_or(TypeSize::getZero()),
                Local->getAlign());
    Type *Part = ArrayType::get(B.getInt8Ty(), Bytes);
    AllocaInst *Whole = B.CreateAlloca(ArrayType::get(Part, WaveSize), Local->getAddressSpace());
    Whole->setAlignment(Local->getAlign());
    Local->replaceAllUsesWith(B.CreateGEP(Part, Whole, Lane));
    Local->eraseFromParent();
  }
}

// Lanes that `continue` wait for the others at the latch, which is in no inner loop. Left to
// itself, loop-simplify might make several latches into nested loops, and let some lanes run ahead.
static void giveLoopsOneLatch(Function &F) {
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  SmallVector<std::pair<BasicBlock *, SmallVector<BasicBlock *>>> ToJoin;
  for (Loop *L : Loops.getLoopsInPreorder()) {
    SmallVector<BasicBlock *> Latches;
    L->getLoopLatches(Latches);
    if (Latches.size() > 1 || Loops.getLoopFor(Latches.front()) != L)
      ToJoin.emplace_back(L->getHeader(), Latches);
  }
  for (auto &[Header, Latches] : ToJoin)
    SplitBlockPredecessors(Header, Latches, ".latch");
}

static void mergeStraightBlocks(Function &F) {
  for (BasicBlock &Block : F)
    ConstantFoldTerminator(&Block);
  EliminateUnreachableBlocks(F);
  for (BasicBlock &Block : make_early_inc_range(F))
    MergeBlockIntoPredecessor(&Block);
}

void simplify(Module &M, const Device &Target) {
  Passes Run;
  Library Lib(M, Target);
  auto IsDefined = [](const Function &F) { return !F.isDeclaration(); };
  for (Function &F : make_filter_range(M, IsDefined)) {
    refuseOddCalls(F);
    F.removeFnAttr(Attribute::OptimizeNone);
    removeHints(F);
    Run.run(F, "sroa<preserve-cfg>,instsimplify");
    if (Target.Optimises)
      Run.splitVectors(F);
    stageCopies(F);
    giveEachLaneItsLocals(F, Target.WaveSize, Lib);
  }
  Lib.link();
  for (Function &F : make_filter_range(M, IsDefined)) {
    mergeStraightBlocks(F);
    Run.run(F, Target.Optimises ? "early-cse,dce" : "instsimplify,dce");
    Run.run(F, "lower-switch,mergereturn,fix-irreducible");
    EliminateUnreachableBlocks(F);
    giveLoopsOneLatch(F);
    Run.run(F, "loop-simplify,lcssa");
  }
}

} // namespace gpumemprof::cpu
