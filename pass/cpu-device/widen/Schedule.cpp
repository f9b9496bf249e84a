// Plans a widened function: the steps of its blocks, and which values are kept.
#include "widen/Schedule.h"
#include "widen/Primitives.h"
#include "widen/Steps.h"

using namespace llvm;

namespace gpumemprof::cpu {

Schedule::Schedule(Function &F, Divergence &Lanes, Effort Level, unsigned WaveSize)
    : Level(Level), WaveSize(WaveSize), Lanes(Lanes), Stops(planRoute(F, Lanes)) {
  for (BasicBlock &Block : F)
    findArrays(Block);
  for (const Stop &At : Stops) {
    if (At.EndsLoop)
      continue;
    chooseRecomputed(*At.Block);
    Blocks[At.Block] = cutIntoSteps(*At.Block, *this, Lanes);
    findKept(Blocks[At.Block]);
  }
}

static bool suitsWaveAccess(const Instruction &I) {
  if (!isa<LoadInst, StoreInst>(I) || I.isAtomic())
    return false;
  Type *T = getLoadStoreType(const_cast<Instruction *>(&I));
  return T->isSingleValueType() &&
         is_contained({8u, 16u, 32u, 64u}, I.getDataLayout().getTypeSizeInBits(T).getFixedValue());
}

void Schedule::requireArray(Use &Operand) {
  if (!Lanes.isVarying(Operand))
    Lanes.spread(Operand);
  NeedArrays.insert(Operand);
}

// Shuffles, device functions and the library's loads and stores work on arrays.
void Schedule::findArrays(BasicBlock &Block) {
  for (Instruction &I : Block) {
    Value *Pointer = getLoadStorePointerOperand(&I);
    if (Level != Effort::Scalar && suitsWaveAccess(I) && Lanes.isVarying(Pointer)) {
      WaveAddresses[&I] = takeApart(Pointer, Lanes);
      NeedArrays.insert(WaveAddresses[&I].Index.Factor);
      if (isa<StoreInst>(I))
        requireArray(I.getOperandUse(0));
    } else if (primitiveOf(&I) == Primitive::Shuffle && Lanes.isVarying(&I)) {
      requireArray(I.getOperandUse(ShuffledValue));
    } else if (asDeviceCall(&I)) {
      const Function *Callee = cast<CallInst>(I).getCalledFunction();
      for (Use &Operand : Callee ? cast<CallInst>(I).args() : I.operands())
        if (!Callee || Lanes.isVarying(Callee->getArg(Operand.getOperandNo())))
          requireArray(Operand);
    }
  }
}

void Schedule::chooseRecomputed(BasicBlock &Block) {
  enum { MostDepth = 6 };
  auto IsVarying = [&](const Value *V) { return Lanes.isVarying(V); };
  for (Instruction &I : Block) {
    bool IsCheap = isa<GetElementPtrInst, AddrSpaceCastInst, PtrToIntInst, IntToPtrInst, ZExtInst,
                       SExtInst, TruncInst>(I);
    if (I.isShift() || I.isBitwiseLogicOp() || I.getOpcode() == Instruction::Add)
      IsCheap = !all_of(I.operand_values(), IsVarying);
    if (!IsCheap || !IsVarying(&I) || !fitsVectors(I) || NeedArrays.contains(&I))
      continue;
    unsigned Depth = 0;
    for (const Value *Operand : I.operand_values())
      Depth = std::max(Depth, RecomputeDepths.lookup(Operand));
    if (Depth < MostDepth)
      RecomputeDepths[&I] = Depth + 1;
  }
}

// `In` is null for a use outside any loop over the lanes.
void Schedule::noteUse(Value *V, const BlockPlan &At, const Step *In) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I)
    return;
  if (isRecomputed(I) || primitiveOf(I) == Primitive::LaneElement) {
    noteOperands(*I, At, In);
  } else if (I->getParent() != At.Block) {
    Kept[I] = Lifetime::Function;
    UsedLater.insert(I);
  } else if (Lanes.isVarying(I) && (!In || ComputedIn.lookup(I) != In)) {
    Kept.insert({I, Lifetime::Block});
    UsedLater.insert(I);
  }
}

void Schedule::noteOperands(Instruction &I, const BlockPlan &At, const Step *In) {
  const Address *Parts = waveAddressOf(&I);
  if (!Parts) {
    for (Value *Operand : I.operand_values())
      noteUse(Operand, At, In);
    return;
  }
  for (Term T : Parts->Uniform)
    noteUse(T.Factor, At, nullptr);
  noteUse(Parts->Index.Factor, At, nullptr);
  if (auto *Store = dyn_cast<StoreInst>(&I))
    noteUse(Store->getValueOperand(), At, nullptr);
}

void Schedule::findKept(const BlockPlan &At) {
  for (PHINode &Phi : At.Block->phis())
    Kept[&Phi] = Lifetime::Function;
  for (const Step &S : At.Steps) {
    for (Instruction *I : S.Once ? ArrayRef(S.Once) : ArrayRef(S.Work)) {
      ComputedIn[I] = &S;
      noteOperands(*I, At, &S);
      // What is called is given an array for its result, even if nothing reads that later.
      if ((S.Once || waveAddressOf(I)) && Lanes.isVarying(I) && !I->getType()->isVoidTy())
        Kept.insert({I, Lifetime::Block});
    }
    for (Copy C : S.Copies)
      noteUse(C.From, At, &S);
    if (S.Vote)
      noteUse(conditionOf(*S.Vote), At, &S);
  }
  for (Copy C : At.UniformCopies)
    noteUse(C.From, At, nullptr);
  for (Value *Operand : At.Block->getTerminator()->operand_values())
    if (!Lanes.isVarying(Operand))
      noteUse(Operand, At, nullptr);
}

} // namespace gpumemprof::cpu
