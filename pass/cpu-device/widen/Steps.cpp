// Cuts a block into steps, so that no lane can tell that the lanes do not run at the same time.
#include "widen/Steps.h"
#include "abi/cpu_device.h"
#include "widen/Primitives.h"
#include "widen/Spaces.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace gpumemprof::cpu {

namespace {

// Sets of SpaceSet bits.
struct Effects {
  unsigned Reads = NoSpace, Writes = NoSpace;

  bool conflictWith(Effects Other) const {
    return (Writes & (Other.Reads | Other.Writes)) || (Reads & Other.Writes);
  }
};

} // namespace

static Effects effectsOf(const Instruction &I) {
  if (auto *Load = dyn_cast<LoadInst>(&I))
    return {spacesOf(Load->getPointerOperand()), NoSpace};
  if (auto *Store = dyn_cast<StoreInst>(&I))
    return {NoSpace, spacesOf(Store->getPointerOperand())};
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I))
    return {NoSpace, spacesOf(I.getOperand(0))};
  if (auto *Fill = dyn_cast<MemIntrinsic>(&I)) {
    auto *Copy = dyn_cast<MemTransferInst>(Fill);
    return {Copy ? spacesOf(Copy->getRawSource()) : NoSpace, spacesOf(Fill->getRawDest())};
  }
  bool IsPure = !I.mayReadOrWriteMemory() ||
                (primitiveOf(&I) != Primitive::None && primitiveOf(&I) != Primitive::WaveCall);
  return IsPure ? Effects() : Effects{AnySpace, AnySpace};
}

static bool fitsVectorElement(const Type *T) {
  if (T->isIntegerTy())
    return is_contained({1u, 8u, 16u, 32u, 64u}, T->getIntegerBitWidth());
  return T->isFloatTy() || T->isDoubleTy() || T->isPointerTy();
}

bool fitsVectors(const Instruction &I) {
  static constexpr Intrinsic::ID Elementwise[] = {
      Intrinsic::abs,      Intrinsic::bitreverse, Intrinsic::bswap,  Intrinsic::ceil,
      Intrinsic::copysign, Intrinsic::ctlz,       Intrinsic::ctpop,  Intrinsic::cttz,
      Intrinsic::fabs,     Intrinsic::floor,      Intrinsic::fma,    Intrinsic::fmuladd,
      Intrinsic::fshl,     Intrinsic::fshr,       Intrinsic::maxnum, Intrinsic::minnum,
      Intrinsic::rint,     Intrinsic::smax,       Intrinsic::smin,   Intrinsic::sqrt,
      Intrinsic::trunc,    Intrinsic::uadd_sat,   Intrinsic::umax,   Intrinsic::umin,
      Intrinsic::usub_sat};
  if (!fitsVectorElement(I.getType()))
    return false;
  if (!all_of(I.operand_values(), [](const Value *V) { return fitsVectorElement(V->getType()); }))
    return false;
  if (auto *Intrinsic = dyn_cast<IntrinsicInst>(&I))
    return is_contained(Elementwise, Intrinsic->getIntrinsicID());
  return primitiveOf(&I) == Primitive::Shuffle ||
         isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, FreezeInst,
             GetElementPtrInst>(I);
}

namespace {

// One loop over the lanes is open at a time. It takes instructions until one must wait for all
// lanes to have finished it. What runs once and need not wait goes before the open loop.
class Cutter {
public:
  Cutter(BasicBlock &Block, const Schedule &Plan, const Divergence &Lanes)
      : At{&Block, {}, {}}, Plan(Plan), Lanes(Lanes) {}

  BlockPlan run() {
    for (Instruction &I : *At.Block) {
      if (isa<PHINode>(I) || I.isTerminator() || Plan.isRecomputed(&I) ||
          primitiveOf(&I) == Primitive::LaneElement)
        continue;
      if (mustWait(I))
        close();
      if (primitiveOf(&I) == Primitive::Ballot && Lanes.isVarying(I.getOperand(0))) {
        Open.Vote = &I;
        close();
      } else if (runsOnce(I)) {
        At.Steps.emplace_back().Once = &I;
      } else {
        addToLoop(I);
      }
    }
    finish();
    return std::move(At);
  }

private:
  bool runsOnce(const Instruction &I) const {
    return !Lanes.isVarying(&I) || asDeviceCall(&I) ||
           (isa<StoreInst>(I) && Plan.waveAddressOf(&I));
  }

  bool mustWait(const Instruction &I) const {
    Effects Own = effectsOf(I);
    if (Own.conflictWith(OpenEffects) || primitiveOf(&I) == Primitive::Shuffle || asDeviceCall(&I))
      return true;
    const Address *Parts = Plan.waveAddressOf(&I);
    if (Parts && (InLoop.contains(Parts->Index.Factor) || InLoop.contains(I.getOperand(0))))
      return true;
    if (!Parts && !runsOnce(I))
      return false;
    // Going before the loop, it must keep its order with a lane's own private accesses too.
    bool IsPrimitive = primitiveOf(&I) != Primitive::None && !Own.Writes;
    return !IsPrimitive && (Parts || Own.Reads || Own.Writes) &&
           (I.mayWriteToMemory() ? LoopAccessesMemory : LoopWritesMemory);
  }

  void addToLoop(Instruction &I) {
    // Below this, it costs more to start another loop than vectors save.
    enum { WorthOwnLoop = 4 };
    bool Fits = Plan.waveAddressOf(&I) ? fitsVectorElement(I.getType()) : fitsVectors(I);
    if (Plan.Level != Effort::Scalar && LoopFitsVectors && !Fits &&
        Open.Work.size() >= WorthOwnLoop)
      close();
    Open.Work.push_back(&I);
    InLoop.insert(&I);
    Effects Own = effectsOf(I);
    OpenEffects = {OpenEffects.Reads | Own.Reads, OpenEffects.Writes | Own.Writes};
    if (primitiveOf(&I) == Primitive::None) {
      LoopAccessesMemory |= I.mayReadOrWriteMemory();
      LoopWritesMemory |= I.mayWriteToMemory();
    }
    LoopFitsVectors &= Fits;
  }

  unsigned lanesPerTurn() const {
    // A longer step would not fit in the registers.
    enum { MostForWholeWave = 8 };
    if (Plan.Level == Effort::Scalar || !LoopFitsVectors)
      return 1;
    auto IsSlow = [](const Instruction *I) {
      return I->isIntDivRem() || primitiveOf(I) == Primitive::Shuffle;
    };
    bool IsShort = Open.Work.size() + Open.Copies.size() <= MostForWholeWave;
    if (Plan.Level == Effort::WholeWave && IsShort && none_of(Open.Work, IsSlow))
      return Plan.WaveSize;
    return CPU_VECTOR_LANES;
  }

  void close() {
    Open.LanesPerTurn = lanesPerTurn();
    if (Open.isLoop())
      At.Steps.push_back(Open);
    Open = {};
    InLoop.clear();
    OpenEffects = {};
    LoopAccessesMemory = LoopWritesMemory = false;
    LoopFitsVectors = true;
  }

  void finish() {
    // A shuffle, which is first in its loop, may read the array that a copy overwrites.
    if (!Open.Work.empty() && primitiveOf(Open.Work.front()) == Primitive::Shuffle &&
        isa<PHINode>(Open.Work.front()->getOperand(ShuffledValue)))
      close();
    addCopies();
    for (Copy C : Open.Copies)
      LoopFitsVectors &= fitsVectorElement(C.From->getType());
    auto *Branch = dyn_cast<BranchInst>(At.Block->getTerminator());
    if (Branch && Branch->isConditional() && Lanes.isVarying(Branch->getCondition()))
      Open.Vote = Branch;
    close();
  }

  // Every active lane makes the copies for both successors. One that goes the other way does not
  // read that phi before it has passed another of the phi's predecessors.
  void addCopies() {
    auto *Return = dyn_cast<ReturnInst>(At.Block->getTerminator());
    if (Return && Lanes.hasVaryingResult(*At.Block->getParent()))
      Open.Copies.push_back({nullptr, Return->getReturnValue()});
    for (BasicBlock *Next : successors(At.Block)) {
      for (PHINode &Phi : Next->phis()) {
        Value *From = Phi.getIncomingValueForBlock(At.Block);
        if (!isa<UndefValue>(From))
          (Lanes.isVarying(&Phi) ? Open.Copies : At.UniformCopies).push_back({&Phi, From});
      }
    }
  }

  BlockPlan At;
  const Schedule &Plan;
  const Divergence &Lanes;
  Step Open;
  SmallPtrSet<const Value *, 16> InLoop;
  Effects OpenEffects;
  bool LoopAccessesMemory = false, LoopWritesMemory = false, LoopFitsVectors = true;
};

} // namespace

BlockPlan cutIntoSteps(BasicBlock &Block, const Schedule &Plan, const Divergence &Lanes) {
  return Cutter(Block, Plan, Lanes).run();
}

} // namespace gpumemprof::cpu
