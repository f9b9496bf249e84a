// Merges adds within stretches of a block, and across branches that join again.
#include "host/Merge.h"

#include "host/Paths.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;

namespace gpumemprof::host {
namespace {

// Each add goes right after the last access that it stands for. An atomic write may let another
// thread free its own object, so its add goes before it.
SmallVector<Add> mergeInBlocks(ArrayRef<Access> Accesses) {
  SmallVector<Add> Adds;
  SmallDenseMap<Value *, size_t> OpenAdds; // By object: its add since the last barrier.
  const Instruction *Checked = nullptr;    // The search for barriers has come this far.
  for (const Access &Each : Accesses) {
    if (!Checked || Checked->getParent() != Each.At->getParent()) {
      OpenAdds.clear();
      Checked = Each.At;
    }
    for (; Checked != Each.At; Checked = Checked->getNextNode())
      if (isBarrier(*Checked))
        OpenAdds.clear();

    Instruction *Before = isBarrier(*Each.At) ? Each.At : Each.At->getNextNode();
    if (Each.Active) {
      Adds.push_back({Before, Each.Address, Each.Active, nullptr});
      continue;
    }
    auto [Entry, IsNew] = OpenAdds.try_emplace(Each.Object, Adds.size());
    uint64_t Count = Each.Count + (IsNew ? 0 : Adds[Entry->second].constantCount());
    Add Merged = {Before, Each.Address,
                  ConstantInt::get(Type::getInt64Ty(Before->getContext()), Count), Each.Object};
    if (IsNew)
      Adds.push_back(Merged);
    else
      Adds[Entry->second] = Merged;
  }
  return Adds;
}

// Moves an add into a later one of the same object that always follows it.
class BranchMerger {
public:
  explicit BranchMerger(Function &F) : Dominators(F), Loops(Dominators), PostDominators(F) {}

  void run(SmallVector<Add> &Adds) {
    for (Add &Each : Adds)
      if (Each.Object) {
        Add *&First = FirstInBlock[{Each.Before->getParent(), Each.Object}];
        if (!First || (Each.Before != First->Before && Each.Before->comesBefore(First->Before)))
          First = &Each;
      }
    // Visit earlier blocks first, so that an add that has absorbed others can be moved in turn.
    DenseMap<BasicBlock *, SmallVector<Add *, 2>> ByBlock;
    for (Add &Each : Adds)
      if (Each.Object)
        ByBlock[Each.Before->getParent()].push_back(&Each);
    for (BasicBlock *Block : ReversePostOrderTraversal<BasicBlock *>(Dominators.getRoot()))
      for (Add *Each : ByBlock.lookup(Block))
        tryToMove(*Each);
    erase_if(Adds, [](const Add &Each) { return !Each.Before; });
  }

private:
  void tryToMove(Add &Each) {
    BasicBlock *From = Each.Before->getParent(), *Block = From;
    if (hasBarrier(Each.Before->getIterator(), From->end()))
      return;
    for (unsigned Step = 0; Step < MaxPathBlocks; ++Step) {
      DomTreeNode *Join = PostDominators[Block]->getIDom();
      if (!Join || !Join->getBlock() ||
          Loops.getLoopFor(Join->getBlock()) != Loops.getLoopFor(From) ||
          !pathsAreClear(Block, Join->getBlock(), Loops))
        return;
      Block = Join->getBlock();
      Add *Later = FirstInBlock.lookup({Block, Each.Object});
      bool HasLaterAdd = Later && Later->Before;
      if (hasBarrier(Block->begin(), HasLaterAdd ? Later->Before->getIterator() : Block->end()))
        return;
      if (HasLaterAdd) {
        move(Each, *Later);
        return;
      }
    }
  }

  void move(Add &Each, Add &Later) {
    BasicBlock *From = Each.Before->getParent(), *To = Later.Before->getParent();
    // The count is carried along the paths through `From`, and is 0 on all others.
    SSAUpdater Carried;
    Carried.Initialize(Each.Count->getType(), "carried");
    Value *Zero = Constant::getNullValue(Each.Count->getType());
    Carried.AddAvailableValue(Dominators.findNearestCommonDominator(From, To), Zero);
    Carried.AddAvailableValue(To, Zero);
    Carried.AddAvailableValue(From, Each.Count);
    Value *Count = Carried.GetValueInMiddleOfBlock(To);
    Later.Count = IRBuilder<>(Later.Before).CreateAdd(Later.Count, Count);
    Each.Before = nullptr;
  }

  DominatorTree Dominators;
  LoopInfo Loops;
  PostDominatorTree PostDominators;
  DenseMap<std::pair<BasicBlock *, Value *>, Add *> FirstInBlock;
};

} // namespace

SmallVector<Add> mergeAccesses(Function &F, ArrayRef<Access> Accesses,
                               FunctionAnalysisManager &Analyses) {
  SmallVector<Add> Adds = mergeInBlocks(Accesses);
  if (!F.hasOptNone() && F.size() > 1) {
    mergeInLoops(F, Adds, Analyses);
    BranchMerger(F).run(Adds);
  }
  return Adds;
}

} // namespace gpumemprof::host
