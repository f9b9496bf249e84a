// A widened function as it is being written: where it keeps the values of the original.
#include "widen/Frame.h"
#include "widen/Primitives.h"

using namespace llvm;

namespace gpumemprof::cpu {

static constexpr uint64_t CacheLineBytes = 64;

Frame::Frame(Function &Original, Function &Wide, const Schedule &Plan, WideContext Context)
    : B(BasicBlock::Create(Wide.getContext(), "entry", &Wide)), Plan(Plan), Context(Context),
      Wide(Wide) {
  unsigned First = Wide.arg_size() - Original.arg_size();
  for (Argument &Parameter : Original.args())
    Parameters[&Parameter] = Wide.getArg(First + Parameter.getArgNo());
  layOutKeptValues();
}

// The arrays that live within one block come last, and all blocks share that room.
void Frame::layOutKeptValues() {
  const DataLayout &Layout = Wide.getDataLayout();
  Align Strictest(CacheLineBytes);
  auto Append = [&](const Instruction *I, uint64_t &End) {
    Type *Element = elementTypeFor(I->getType());
    Strictest = std::max(Strictest, Layout.getABITypeAlign(Element));
    Offsets[I] = alignTo(End, Strictest);
    End = Offsets[I] + Layout.getTypeAllocSize(Element) * Context.Target.WaveSize;
  };
  uint64_t FunctionEnd = 0;
  for (auto [I, Life] : Plan.kept()) {
    if (!Context.Lanes.isVarying(I))
      KeptUniforms[I] = B.CreateAlloca(I->getType());
    else if (Life == Lifetime::Function)
      Append(I, FunctionEnd);
  }
  uint64_t Bytes = FunctionEnd;
  DenseMap<const BasicBlock *, uint64_t> BlockEnds;
  for (auto [I, Life] : Plan.kept()) {
    if (Life != Lifetime::Block)
      continue;
    uint64_t &End = BlockEnds.try_emplace(I->getParent(), FunctionEnd).first->second;
    Append(I, End);
    Bytes = std::max(Bytes, End);
  }
  Arrays = B.CreateAlloca(ArrayType::get(B.getInt8Ty(), Bytes), nullptr, "arrays");
  Arrays->setAlignment(Strictest);
}

void Frame::startBlock(Value *ActiveLanes) {
  Active = ActiveLanes;
  UniformsOfBlock.clear();
  PatternsOfBlock.clear();
  forgetLocation();
}

Value *Frame::uniform(Value *V) {
  if (isa<Argument>(V))
    return Parameters.at(V);
  if (!isa<Instruction>(V))
    return V;
  if (Value *Known = UniformsOfBlock.lookup(V))
    return Known;
  return B.CreateLoad(V->getType(), KeptUniforms.at(V));
}

void Frame::setUniform(Instruction &I, Value *New) {
  UniformsOfBlock[&I] = New;
  if (Value *Address = KeptUniforms.lookup(&I))
    B.CreateStore(New, Address);
}

void Frame::setUniformPhi(PHINode &Phi, Value *New) {
  B.CreateStore(New, KeptUniforms.at(&Phi));
}

Value *Frame::arrayOf(Value *V) {
  if (isa<Argument>(V))
    return Parameters.at(V);
  if (primitiveOf(V) == Primitive::LaneElement)
    return B.CreateAddrSpaceCast(uniform(cast<CallInst>(V)->getArgOperand(0)), B.getPtrTy());
  auto Found = Offsets.find(V);
  return Found == Offsets.end() ? nullptr : B.CreatePtrAdd(Arrays, B.getInt64(Found->second));
}

Value *Frame::waveField(size_t Offset) {
  return B.CreatePtrAdd(wave(), B.getInt64(Offset));
}

bool Frame::canCrash(const Instruction &I) {
  if (asDeviceCall(&I))
    return true;
  // The profiler and the library mark their own accesses.
  if (I.hasMetadata(LLVMContext::MD_nosanitize))
    return false;
  return I.mayReadOrWriteMemory() && !isa<FenceInst>(I) && primitiveOf(&I) == Primitive::None;
}

void Frame::noteLane(Value *Lane) {
  B.CreateStore(B.CreateTrunc(Lane, B.getInt32Ty()), waveField(offsetof(cpu_wave, lane)),
                /*isVolatile=*/true);
}

void Frame::noteLocation(const Instruction &I) {
  uint32_t Location = Context.Lines.indexOf(I.getDebugLoc());
  if (Location && Location != NotedLocation)
    B.CreateStore(B.getInt32(Location), waveField(offsetof(cpu_wave, location)),
                  /*isVolatile=*/true);
  NotedLocation = Location;
}

Instruction *Frame::clone(Instruction &I, function_ref<Value *(Value *)> NewOperand) {
  Instruction *New = I.clone();
  for (Use &Operand : New->operands())
    Operand.set(NewOperand(Operand));
  // What held within one work-item need not hold between lanes, or in an inactive one.
  New->dropUBImplyingAttrsAndUnknownMetadata();
  New->dropPoisonGeneratingFlags();
  if (auto *Call = dyn_cast<CallInst>(New))
    Call->setTailCallKind(CallInst::TCK_None);
  return B.Insert(New);
}

BasicBlock *Frame::newBlock(const Twine &Name) {
  return BasicBlock::Create(Wide.getContext(), Name, &Wide);
}

Value *Frame::firstLaneOf(Value *Mask) {
  return B.CreateBinaryIntrinsic(Intrinsic::cttz, Mask, B.getTrue());
}

} // namespace gpumemprof::cpu
