// Takes the counting out of innermost loops.
#include "host/Merge.h"

#include "Compat.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace gpumemprof::host {
namespace {

// A loop with no known bound adds to the counters this often, so that a killed run keeps its
// counts.
constexpr uint64_t FlushIterations = 1 << 16;

// An object that a loop accesses in every iteration, before any exit.
struct LoopObject {
  Value *Object = nullptr, *Address = nullptr;
  bool Moves = false; // Its address does, in each iteration, so the object's size bounds the loop.
  // Blocks that run once in each iteration are counted from the number of iterations.
  SmallVector<std::pair<BasicBlock *, uint64_t>, 2> EveryIteration;
  AllocaInst *ConditionalCount = nullptr; // The sum for all other blocks.
};

class LoopMerger {
public:
  LoopMerger(Function &F, FunctionAnalysisManager &Analyses, SmallVector<Add> &Adds)
      : F(F), Dominators(Analyses.getResult<DominatorTreeAnalysis>(F)),
        Loops(Analyses.getResult<LoopAnalysis>(F)),
        Evolution(Analyses.getResult<ScalarEvolutionAnalysis>(F)), Adds(Adds),
        Word(Type::getInt64Ty(F.getContext())) {}

  void run() {
    MapVector<Loop *, SmallVector<size_t>> ByLoop;
    for (size_t Index = 0; Index < Adds.size(); ++Index) {
      Loop *L = Loops.getLoopFor(Adds[Index].Before->getParent());
      if (L && L->isInnermost() && Adds[Index].Object && L->isLoopInvariant(Adds[Index].Object))
        ByLoop[L].push_back(Index);
    }
    for (auto &[L, Members] : ByLoop)
      if (canHoldCounts(*L))
        merge(*L, Members);
    erase_if(Adds, [](const Add &Each) { return !Each.Before; });

    for (auto &[Last, Iterations, Objects] : Unbounded)
      emitPeriodicFlush(Last, Iterations, Objects);
    if (!Variables.empty()) {
      Dominators.recalculate(F);
      PromoteMemToReg(Variables, Dominators);
    }
  }

private:
  bool simplify(Loop &L) {
    if (!L.getLoopPreheader() && !InsertPreheaderForLoop(&L, &Dominators, &Loops, nullptr, false))
      return false;
    if (!L.getLoopLatch()) {
      SmallVector<BasicBlock *> Latches;
      L.getLoopLatches(Latches);
      if (!SplitBlockPredecessors(L.getHeader(), Latches, ".latch", &Dominators, &Loops))
        return false;
      Evolution.forgetLoop(&L);
    }
    return L.getLoopLatch() && L.getLoopPreheader();
  }

  AllocaInst *addVariable(Loop &L) {
    AllocaInst *Variable = IRBuilder<>(&F.getEntryBlock().front()).CreateAlloca(Word);
    IRBuilder<> B(L.getLoopPreheader()->getTerminator());
    B.CreateStore(B.getInt64(0), Variable);
    return Variables.emplace_back(Variable);
  }

  void increase(IRBuilder<> &B, AllocaInst *Variable, uint64_t By) {
    B.CreateStore(B.CreateAdd(B.CreateLoad(Word, Variable), B.getInt64(By)), Variable);
  }

  Value *expandBefore(Loop &L, const SCEV *Expression) {
    auto Expander = makeExpander<SCEVExpander>(Evolution, F.getParent()->getDataLayout());
    Instruction *At = L.getLoopPreheader()->getTerminator();
    return Expander.isSafeToExpandAt(Expression, At)
               ? Expander.expandCodeFor(Expression, Expression->getType(), At)
               : nullptr;
  }

  const SCEVAddRecExpr *recurrenceIn(Loop &L, Value *Address) {
    auto *Recurrence = dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(Address));
    return Recurrence && Recurrence->getLoop() == &L ? Recurrence : nullptr;
  }

  bool movesInEachIteration(Loop &L, Value *Address) {
    const SCEVAddRecExpr *Recurrence = recurrenceIn(L, Address);
    return Recurrence && Recurrence->isAffine() &&
           Evolution.isKnownNonZero(Recurrence->getOperand(1));
  }

  // Prefers the first iteration's address to the last one's, which the loop would have to keep.
  Value *addressAfterLoop(Loop &L, Value *Address) {
    const SCEVAddRecExpr *Recurrence = recurrenceIn(L, Address);
    Value *First = Recurrence ? expandBefore(L, Recurrence->getStart()) : nullptr;
    return First ? First : Address;
  }

  // Finds the objects whose counting can leave the loop, and marks their adds as removed.
  SmallVector<LoopObject> takeLoopObjects(Loop &L, ArrayRef<size_t> Members) {
    SmallVector<BasicBlock *> Ends;
    L.getExitingBlocks(Ends);
    Ends.push_back(L.getLoopLatch());
    MapVector<Value *, LoopObject> Found;
    for (size_t Index : Members) {
      const Add &Each = Adds[Index];
      BasicBlock *Block = Each.Before->getParent();
      if (!Found.contains(Each.Object) &&
          all_of(Ends, [&](BasicBlock *End) { return Dominators.dominates(Block, End); }))
        Found[Each.Object] = {Each.Object,
                              addressAfterLoop(L, Each.Address),
                              movesInEachIteration(L, Each.Address),
                              {},
                              nullptr};
    }
    for (size_t Index : Members) {
      Add &Each = Adds[Index];
      auto *Entry = Found.find(Each.Object);
      if (Entry == Found.end())
        continue;
      LoopObject &Object = Entry->second;
      if (Dominators.dominates(Each.Before->getParent(), L.getLoopLatch())) {
        Object.EveryIteration.emplace_back(Each.Before->getParent(), Each.constantCount());
      } else {
        IRBuilder<> B(Each.Before);
        if (!Object.ConditionalCount)
          Object.ConditionalCount = addVariable(L);
        increase(B, Object.ConditionalCount, Each.constantCount());
      }
      Each.Before = nullptr;
    }
    return to_vector(make_second_range(Found));
  }

  // The object's count after `Iterations` passes through the latch. If `Exiting` is not null, one
  // more iteration ran up to that block.
  Value *countAt(IRBuilder<> &B, const LoopObject &Object, Value *Iterations, BasicBlock *Exiting) {
    uint64_t PerIteration = 0, InLastIteration = 0;
    for (auto [Block, Count] : Object.EveryIteration) {
      PerIteration += Count;
      if (Exiting && Dominators.dominates(Block, Exiting))
        InLastIteration += Count;
    }
    Value *Count =
        B.CreateAdd(B.CreateMul(Iterations, B.getInt64(PerIteration)), B.getInt64(InLastIteration));
    return Object.ConditionalCount ? B.CreateAdd(Count, B.CreateLoad(Word, Object.ConditionalCount))
                                   : Count;
  }

  // Where to insert code that runs only on the edges from `From` to `To`.
  Instruction *onEdge(BasicBlock *From, BasicBlock *To) {
    if (To->getUniquePredecessor() != From)
      To = SplitBlockPredecessors(To, {From}, ".counted", &Dominators, &Loops);
    return &*To->getFirstInsertionPt();
  }

  void merge(Loop &L, ArrayRef<size_t> Members) {
    if (!simplify(L) || hasInnerCycle(L, Loops))
      return;
    unsigned MaxTrips = Evolution.getSmallConstantMaxTripCount(&L); // 0 if it is not known.
    SmallVector<LoopObject> Objects = takeLoopObjects(L, Members);
    if (Objects.empty())
      return;
    bool IsBounded = (MaxTrips != 0 && MaxTrips <= FlushIterations) ||
                     any_of(Objects, [](const LoopObject &Object) { return Object.Moves; });

    const SCEV *Backedges = Evolution.getBackedgeTakenCount(&L);
    Value *BackedgeCount = nullptr;
    if (IsBounded && !isa<SCEVCouldNotCompute>(Backedges))
      BackedgeCount = expandBefore(L, Evolution.getTruncateOrZeroExtend(Backedges, Word));
    AllocaInst *Iterations = BackedgeCount ? nullptr : addVariable(L);
    BasicBlock *Latch = L.getLoopLatch();
    if (Iterations) {
      IRBuilder<> B(Latch->getTerminator());
      increase(B, Iterations, 1);
    }

    SmallVector<Loop::Edge> Edges;
    L.getExitEdges(Edges);
    for (auto [From, To] : SetVector<Loop::Edge>(Edges.begin(), Edges.end())) {
      Instruction *Before = onEdge(From, To);
      IRBuilder<> B(Before);
      for (const LoopObject &Object : Objects) {
        Value *Count = BackedgeCount ? countAt(B, Object, BackedgeCount, From)
                                     : countAt(B, Object, B.CreateLoad(Word, Iterations),
                                               From == Latch ? nullptr : From);
        Adds.push_back({Before, Object.Address, Count, Object.Object});
      }
    }
    if (!IsBounded)
      Unbounded.emplace_back(Latch->getTerminator(), Iterations, std::move(Objects));
  }

  void emitPeriodicFlush(Instruction *Last, AllocaInst *Iterations, ArrayRef<LoopObject> Objects) {
    IRBuilder<> B(Last);
    Value *IsDue = B.CreateICmpEQ(B.CreateLoad(Word, Iterations), B.getInt64(FlushIterations));
    Instruction *Before = SplitBlockAndInsertIfThen(
        IsDue, Last, false, MDBuilder(F.getContext()).createUnlikelyBranchWeights());
    B.SetInsertPoint(Before);
    for (const LoopObject &Object : Objects) {
      Adds.push_back({Before, Object.Address,
                      countAt(B, Object, B.getInt64(FlushIterations), nullptr), nullptr});
      if (Object.ConditionalCount)
        B.CreateStore(B.getInt64(0), Object.ConditionalCount);
    }
    B.CreateStore(B.getInt64(0), Iterations);
  }

  Function &F;
  DominatorTree &Dominators;
  LoopInfo &Loops;
  ScalarEvolution &Evolution;
  SmallVector<Add> &Adds;
  Type *Word;
  SmallVector<AllocaInst *> Variables;
  SmallVector<std::tuple<Instruction *, AllocaInst *, SmallVector<LoopObject>>, 0> Unbounded;
};

} // namespace

void mergeInLoops(Function &F, SmallVector<Add> &Adds, FunctionAnalysisManager &Analyses) {
  if (!Analyses.getResult<LoopAnalysis>(F).empty())
    LoopMerger(F, Analyses, Adds).run();
}

bool canHoldCounts(const Loop &L) {
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (isBarrier(I) || isa<IndirectBrInst, CallBrInst>(I) ||
          (isa<CallBase>(I) && !isa<IntrinsicInst>(I) && !cast<CallBase>(I).isInlineAsm()))
        return false;
  return true;
}

bool hasInnerCycle(Loop &L, LoopInfo &Loops) {
  LoopBlocksRPO Order(&L);
  Order.perform(&Loops);
  return containsIrreducibleCFG<const BasicBlock *>(Order, Loops);
}

} // namespace gpumemprof::host
