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

// A loop that nothing bounds hands its counts over this often, so that a killed run keeps them.
constexpr uint64_t FlushIterations = 1 << 16;

// A call may run long, and would push the counts out of their registers anyway.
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

// An object that a loop accesses on every way round and out.
struct Steady {
  Value *Object = nullptr, *Address = nullptr;
  // Blocks that run once in each iteration are counted from the number of iterations.
  SmallVector<std::pair<BasicBlock *, uint64_t>, 2> Regular;
  AllocaInst *Irregular = nullptr; // The sum for all other blocks.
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
      flushNowAndThen(Last, Iterations, Objects);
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

  Value *increase(IRBuilder<> &B, AllocaInst *Variable, uint64_t By) {
    Value *Sum = B.CreateAdd(B.CreateLoad(Word, Variable), B.getInt64(By));
    B.CreateStore(Sum, Variable);
    return Sum;
  }

  Value *expandBefore(Loop &L, const SCEV *Expression) {
    auto Expander = makeExpander<SCEVExpander>(Evolution, F.getParent()->getDataLayout());
    Instruction *At = L.getLoopPreheader()->getTerminator();
    return Expander.isSafeToExpandAt(Expression, At)
               ? Expander.expandCodeFor(Expression, Expression->getType(), At)
               : nullptr;
  }

  // Also tells whether the address moves on in each iteration: the object's size then bounds the
  // loop. The first address is better than the last, which the loop would have to keep up to date.
  Value *addressFor(Loop &L, Value *Address, bool &IsBounded) {
    auto *Moving = dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(Address));
    if (!Moving || Moving->getLoop() != &L)
      return Address;
    IsBounded |= Moving->isAffine() && Evolution.isKnownNonZero(Moving->getOperand(1));
    Value *First = expandBefore(L, Moving->getStart());
    return First ? First : Address;
  }

  SmallVector<Steady> takeSteady(Loop &L, ArrayRef<size_t> Members, bool &IsBounded) {
    SmallVector<BasicBlock *> Ends;
    L.getExitingBlocks(Ends);
    Ends.push_back(L.getLoopLatch());
    MapVector<Value *, Steady> Found;
    for (size_t Index : Members) {
      const Add &Each = Adds[Index];
      BasicBlock *Block = Each.Before->getParent();
      if (!Found.contains(Each.Object) &&
          all_of(Ends, [&](BasicBlock *End) { return Dominators.dominates(Block, End); }))
        Found[Each.Object] = {Each.Object, addressFor(L, Each.Address, IsBounded), {}, nullptr};
    }
    for (size_t Index : Members) {
      Add &Each = Adds[Index];
      auto *Entry = Found.find(Each.Object);
      if (Entry == Found.end())
        continue;
      Steady &Object = Entry->second;
      if (Dominators.dominates(Each.Before->getParent(), L.getLoopLatch())) {
        Object.Regular.emplace_back(Each.Before->getParent(), Each.constantCount());
      } else {
        IRBuilder<> B(Each.Before);
        Object.Irregular = Object.Irregular ? Object.Irregular : addVariable(L);
        increase(B, Object.Irregular, Each.constantCount());
      }
      Each.Before = nullptr;
    }
    return to_vector(make_second_range(Found));
  }

  // `Rounds` iterations went through the latch. If `Exiting` is not null, one more got that far.
  Value *countAt(IRBuilder<> &B, const Steady &Object, Value *Rounds, BasicBlock *Exiting) {
    uint64_t EachRound = 0, LastRound = 0;
    for (auto [Block, Count] : Object.Regular) {
      EachRound += Count;
      LastRound += Exiting && Dominators.dominates(Block, Exiting) ? Count : 0;
    }
    Value *Count = B.CreateAdd(B.CreateMul(Rounds, B.getInt64(EachRound)), B.getInt64(LastRound));
    return Object.Irregular ? B.CreateAdd(Count, B.CreateLoad(Word, Object.Irregular)) : Count;
  }

  // A block of its own for all the edges from `From` to `To`.
  Instruction *onEdge(BasicBlock *From, BasicBlock *To) {
    if (To->getUniquePredecessor() != From)
      To = SplitBlockPredecessors(To, {From}, ".counted", &Dominators, &Loops);
    return &*To->getFirstInsertionPt();
  }

  void merge(Loop &L, ArrayRef<size_t> Members) {
    if (!simplify(L) || hasInnerCycle(L, Loops))
      return;
    bool IsBounded = Evolution.getSmallConstantMaxTripCount(&L) - 1 < FlushIterations;
    SmallVector<Steady> Objects = takeSteady(L, Members, IsBounded);
    if (Objects.empty())
      return;

    const SCEV *Backedges = Evolution.getBackedgeTakenCount(&L);
    Value *Taken = nullptr;
    if (IsBounded && !isa<SCEVCouldNotCompute>(Backedges))
      Taken = expandBefore(L, Evolution.getTruncateOrZeroExtend(Backedges, Word));
    AllocaInst *Rounds = Taken ? nullptr : addVariable(L);
    BasicBlock *Latch = L.getLoopLatch();
    if (Rounds) {
      IRBuilder<> B(Latch->getTerminator());
      increase(B, Rounds, 1);
    }

    SmallVector<Loop::Edge> Edges;
    L.getExitEdges(Edges);
    for (auto [From, To] : SetVector<Loop::Edge>(Edges.begin(), Edges.end())) {
      Instruction *Before = onEdge(From, To);
      IRBuilder<> B(Before);
      for (const Steady &Object : Objects) {
        Value *Count =
            Taken ? countAt(B, Object, Taken, From)
                  : countAt(B, Object, B.CreateLoad(Word, Rounds), From == Latch ? nullptr : From);
        Adds.push_back({Before, Object.Address, Count, Object.Object});
      }
    }
    if (!IsBounded)
      Unbounded.emplace_back(Latch->getTerminator(), Rounds, std::move(Objects));
  }

  void flushNowAndThen(Instruction *Last, AllocaInst *Rounds, ArrayRef<Steady> Objects) {
    IRBuilder<> B(Last);
    Value *IsDue = B.CreateICmpEQ(B.CreateLoad(Word, Rounds), B.getInt64(FlushIterations));
    Instruction *Before = SplitBlockAndInsertIfThen(
        IsDue, Last, false, MDBuilder(F.getContext()).createUnlikelyBranchWeights());
    B.SetInsertPoint(Before);
    for (const Steady &Object : Objects) {
      Adds.push_back({Before, Object.Address,
                      countAt(B, Object, B.getInt64(FlushIterations), nullptr), nullptr});
      if (Object.Irregular)
        B.CreateStore(B.getInt64(0), Object.Irregular);
    }
    B.CreateStore(B.getInt64(0), Rounds);
  }

  Function &F;
  DominatorTree &Dominators;
  LoopInfo &Loops;
  ScalarEvolution &Evolution;
  SmallVector<Add> &Adds;
  Type *Word;
  SmallVector<AllocaInst *> Variables;
  SmallVector<std::tuple<Instruction *, AllocaInst *, SmallVector<Steady>>, 0> Unbounded;
};

} // namespace

void mergeInLoops(Function &F, SmallVector<Add> &Adds, FunctionAnalysisManager &Analyses) {
  if (!Analyses.getResult<LoopAnalysis>(F).empty())
    LoopMerger(F, Analyses, Adds).run();
}

void findStrides(Function &F, MutableArrayRef<Access> Accesses, FunctionAnalysisManager &Analyses) {
  LoopInfo &Loops = Analyses.getResult<LoopAnalysis>(F);
  if (F.hasOptNone() || Loops.empty())
    return;
  auto &Dominators = Analyses.getResult<DominatorTreeAnalysis>(F);
  auto &Evolution = Analyses.getResult<ScalarEvolutionAnalysis>(F);
  auto Expander = makeExpander<SCEVExpander>(Evolution, F.getParent()->getDataLayout());
  Type *Word = Type::getInt64Ty(F.getContext());
  DenseMap<Loop *, bool> IsSimple;
  for (Access &Each : Accesses) {
    Loop *L = Loops.getLoopFor(Each.At->getParent());
    if (!L || !L->isInnermost() || Each.Active)
      continue;
    auto [Entry, IsNew] = IsSimple.try_emplace(L);
    if (IsNew)
      Entry->second =
          L->getLoopLatch() && L->getExitingBlock() == L->getLoopLatch() && canHoldCounts(*L) &&
          !hasInnerCycle(*L, Loops) &&
          (L->getLoopPreheader() || InsertPreheaderForLoop(L, &Dominators, &Loops, nullptr, false));
    if (!Entry->second || !Dominators.dominates(Each.At->getParent(), L->getLoopLatch()))
      continue;
    auto *Moving = dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(Each.Address));
    const SCEV *Backedges = Evolution.getBackedgeTakenCount(L);
    if (!Moving || Moving->getLoop() != L || !Moving->isAffine() ||
        isa<SCEVCouldNotCompute>(Backedges))
      continue;
    const SCEV *Parts[] = {Moving->getStart(), Moving->getOperand(1),
                           Evolution.getAddExpr(Evolution.getTruncateOrZeroExtend(Backedges, Word),
                                                Evolution.getOne(Word))};
    Instruction *Before = L->getLoopPreheader()->getTerminator();
    if (!all_of(Parts, [&](const SCEV *Part) { return Expander.isSafeToExpandAt(Part, Before); }))
      continue;
    auto Expand = [&](const SCEV *Part) { return Expander.expandCodeFor(Part, nullptr, Before); };
    Each.Stride = {Before, Expand(Parts[0]), Expand(Parts[1]), Expand(Parts[2])};
  }
}

} // namespace gpumemprof::host
