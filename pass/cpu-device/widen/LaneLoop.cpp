// Writes the code that computes varying values, for one lane or for a vector of lanes.
#include "widen/LaneLoop.h"
#include "widen/Primitives.h"
#include "widen/WaveAccess.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace gpumemprof::cpu {

namespace {

using LoadedArrays = DenseMap<const Instruction *, Value *>;

// One turn of a loop over the lanes.
class Turn {
public:
  Turn(Frame &F, Value *FirstLane) : F(F), B(F.B), FirstLane(FirstLane) {}
  virtual ~Turn() = default;

  Value *valueOf(Value *V) {
    if (Value *Known = Values.lookup(V))
      return Known;
    Value *New;
    if (!F.Context.Lanes.isVarying(V))
      New = spread(F.uniform(V));
    else if (F.Plan.isRecomputed(V))
      New = compute(*cast<Instruction>(V));
    else
      New = loadElements(F.arrayOf(V), V->getType());
    Values[V] = New;
    return New;
  }

  // Returns the votes, shifted to where the lanes are in a mask.
  Value *run(const Step &S, const LoadedArrays &Loaded) {
    F.forgetLocation();
    for (Instruction *I : S.Work) {
      if (I->getDebugLoc())
        B.SetCurrentDebugLocation(I->getDebugLoc());
      Value *Source = Loaded.lookup(I);
      Value *New = Source ? loadElements(Source, I->getType()) : compute(*I);
      Values[I] = New;
      // No lane reads this value without computing it first, so inactive lanes' may be spoilt.
      if (F.Plan.outlivesStep(I))
        storeElements(F.arrayOf(I), New, I->getType());
    }
    Value *Condition = S.Vote ? valueOf(conditionOf(*S.Vote)) : nullptr;
    makeCopies(S.Copies);
    if (!Condition)
      return nullptr;
    return B.CreateShl(reinterpret(B, B.CreateFreeze(Condition), B.getInt64Ty()), FirstLane);
  }

protected:
  virtual Type *widened(Type *T) const = 0;
  virtual Value *spread(Value *Uniform) = 0;
  virtual Value *compute(Instruction &I) = 0;
  virtual Value *keepInactive(Value *New, Value *Array, Type *T) = 0;

  Value *loadElements(Value *Array, Type *T) {
    Type *Element = elementTypeFor(T);
    Value *Loaded =
        B.CreateAlignedLoad(widened(Element), B.CreateGEP(Element, Array, FirstLane), Align(1));
    return T == Element ? Loaded : B.CreateIsNeg(Loaded);
  }

  void storeElements(Value *Array, Value *New, Type *T) {
    Type *Element = elementTypeFor(T);
    B.CreateAlignedStore(T == Element ? New : B.CreateSExt(New, widened(Element)),
                         B.CreateGEP(Element, Array, FirstLane), Align(1));
  }

  Frame &F;
  IRBuilder<> &B;
  Value *FirstLane;

private:
  void makeCopies(ArrayRef<Copy> Copies) {
    SmallVector<Value *> Read;
    for (Copy C : Copies)
      Read.push_back(valueOf(C.From));
    for (auto [C, New] : zip_equal(Copies, Read)) {
      Value *Array = C.To ? F.arrayOf(C.To) : F.resultArray();
      storeElements(Array, keepInactive(New, Array, C.From->getType()), C.From->getType());
    }
  }

  DenseMap<const Value *, Value *> Values;
};

class ScalarTurn final : public Turn {
public:
  using Turn::Turn;

private:
  Type *widened(Type *T) const override { return T; }
  Value *spread(Value *Uniform) override { return Uniform; }
  Value *keepInactive(Value *New, Value *, Type *) override { return New; }

  Value *compute(Instruction &I) override {
    if (primitiveOf(&I) == Primitive::Shuffle)
      return emitValueOfLane(F, I.getOperand(ShuffledValue),
                             B.CreateZExt(valueOf(I.getOperand(ShuffledLane)), B.getInt64Ty()));
    if (Frame::canCrash(I)) {
      F.noteLane(FirstLane);
      F.noteLocation(I);
    }
    return F.clone(I, [&](Value *Operand) { return valueOf(Operand); });
  }
};

// Inactive lanes compute too, from whatever their arrays hold. Nothing here can crash.
class VectorTurn final : public Turn {
public:
  // The lowest bits of `Active` are those of the vector's lanes.
  VectorTurn(Frame &F, Value *FirstLane, unsigned Width, Value *Active)
      : Turn(F, FirstLane), Width(Width), Active(B.CreateTrunc(Active, B.getIntNTy(Width))) {}

private:
  Type *widened(Type *T) const override { return FixedVectorType::get(T, Width); }
  Value *spread(Value *Uniform) override { return B.CreateVectorSplat(Width, Uniform); }

  Value *keepInactive(Value *New, Value *Array, Type *T) override {
    return B.CreateSelect(B.CreateBitCast(Active, widened(B.getInt1Ty())), New,
                          loadElements(Array, T));
  }

  Value *compute(Instruction &I) override {
    if (primitiveOf(&I) == Primitive::Shuffle)
      return shuffle(F.arrayOf(I.getOperand(ShuffledValue)), valueOf(I.getOperand(ShuffledLane)));
    if (auto *Intrinsic = dyn_cast<IntrinsicInst>(&I))
      return computeIntrinsic(*Intrinsic);
    // An address may be computed from scalars and vectors together, and a field's number must be one.
    Instruction *New = F.clone(I, [&](Value *Operand) {
      bool StaysScalar = isa<GetElementPtrInst>(I) && !F.Context.Lanes.isVarying(Operand);
      return StaysScalar ? F.uniform(Operand) : valueOf(Operand);
    });
    New->mutateType(widened(I.getType()));
    return New;
  }

  Value *shuffle(Value *Array, Value *Sources) {
    Value *InWave = B.CreateAnd(Sources, F.Context.Target.WaveSize - 1);
    return B.CreateMaskedGather(Sources->getType(), B.CreateGEP(B.getInt32Ty(), Array, InWave),
                                Align(sizeof(uint32_t)));
  }

  Value *computeIntrinsic(IntrinsicInst &Call) {
    SmallVector<Value *> Args;
    for (Use &Arg : Call.args())
      Args.push_back(Call.paramHasAttr(Arg.getOperandNo(), Attribute::ImmArg) ? Arg.get()
                                                                              : valueOf(Arg));
    return B.CreateIntrinsic(widened(Call.getType()), Call.getIntrinsicID(), Args);
  }

  unsigned Width;
  Value *Active;
};

} // namespace

Value *emitValueOfLane(Frame &F, Value *V, Value *Lane) {
  return ScalarTurn(F, Lane).valueOf(V);
}

static Value *emitTurns(Frame &F, const Step &S, const LoadedArrays &Loaded) {
  IRBuilder<> &B = F.B;
  bool UsesVectors = S.LanesPerTurn > 1;
  // The vector loop starts with the first vector that has an active lane.
  Value *Start = UsesVectors ? B.CreateAnd(F.firstLaneOf(F.Active), -CPU_VECTOR_LANES) : nullptr;
  Value *AllLanes = Start ? B.CreateLShr(F.Active, Start) : F.Active;
  BasicBlock *Before = B.GetInsertBlock(), *Body = F.newBlock("lanes");
  B.CreateBr(Body);
  B.SetInsertPoint(Body);
  auto NewPhi = [&](Value *Initial) {
    PHINode *Phi = B.CreatePHI(B.getInt64Ty(), 2);
    Phi->addIncoming(Initial, Before);
    return Phi;
  };
  PHINode *Rest = NewPhi(AllLanes), *EarlierVotes = S.Vote ? NewPhi(B.getInt64(0)) : nullptr;

  Value *Votes, *NextRest;
  if (UsesVectors) {
    PHINode *First = NewPhi(Start);
    Votes = VectorTurn(F, First, CPU_VECTOR_LANES, Rest).run(S, Loaded);
    First->addIncoming(B.CreateAdd(First, B.getInt64(CPU_VECTOR_LANES)), B.GetInsertBlock());
    NextRest = B.CreateLShr(Rest, CPU_VECTOR_LANES);
  } else {
    Votes = ScalarTurn(F, F.firstLaneOf(Rest)).run(S, Loaded);
    NextRest = B.CreateAnd(Rest, B.CreateSub(Rest, B.getInt64(1)));
  }
  Rest->addIncoming(NextRest, B.GetInsertBlock());
  if (S.Vote) {
    Votes = B.CreateOr(Votes, EarlierVotes);
    EarlierVotes->addIncoming(Votes, B.GetInsertBlock());
  }
  BasicBlock *After = F.newBlock("lanes.done");
  B.CreateCondBr(B.CreateIsNotNull(NextRest), Body, After);
  B.SetInsertPoint(After);
  return Votes;
}

Value *emitLaneLoop(Frame &F, const Step &S) {
  LoadedArrays Loaded;
  for (Instruction *I : S.Work)
    if (F.Plan.waveAddressOf(I))
      Loaded[I] = emitWaveAccess(F, *I);
  Value *Votes = S.LanesPerTurn == F.Plan.WaveSize
                     ? VectorTurn(F, F.B.getInt64(0), S.LanesPerTurn, F.Active).run(S, Loaded)
                     : emitTurns(F, S, Loaded);
  return S.Vote ? F.B.CreateAnd(Votes, F.Active) : nullptr;
}

} // namespace gpumemprof::cpu
