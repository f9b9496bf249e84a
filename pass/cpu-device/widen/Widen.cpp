// Writes a widened function's control flow and calls, and replaces the original by it.
#include "widen/Widen.h"
#include "abi/kernel_plan.h"
#include "widen/LaneLoop.h"
#include "widen/Primitives.h"
#include "widen/Simplify.h"
#include "widen/Stack.h"
#include "widen/WaveAccess.h"

#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace gpumemprof::cpu {

// `Callee` is null where it is not known; then everything is varying.
static FunctionType *wideType(FunctionType *Original, const Function *Callee,
                              const Divergence &Lanes) {
  IRBuilder<> B(Original->getContext());
  SmallVector<Type *> Parameters{B.getPtrTy(), B.getInt64Ty()};
  Type *Result = Original->getReturnType();
  if (!Result->isVoidTy() && (!Callee || Lanes.hasVaryingResult(*Callee))) {
    Parameters.push_back(B.getPtrTy());
    Result = B.getVoidTy();
  }
  for (auto [Index, T] : enumerate(Original->params()))
    Parameters.push_back(!Callee || Lanes.isVarying(Callee->getArg(Index)) ? B.getPtrTy() : T);
  return FunctionType::get(Result, Parameters, false);
}

namespace {

class FunctionWidener {
public:
  FunctionWidener(Function &Original, Function &Wide, Effort Level, WideContext Context)
      : Wide(Wide), Lanes(Context.Lanes), Plan(Original, Lanes, Level, Context.Target.WaveSize),
        F(Original, Wide, Plan, Context), B(F.B) {}

  void run() {
    ArrayRef<Stop> Stops = Plan.stops();
    if (DISubprogram *Scope = Wide.getSubprogram())
      B.SetCurrentDebugLocation(DILocation::get(B.getContext(), 0, 0, Scope));
    MayLoseLanes = any_of(Stops, [](const Stop &At) { return At.MayLoseLanes; });
    Type *ResultType = Wide.getReturnType();
    Result = ResultType->isVoidTy() ? nullptr : B.CreateAlloca(ResultType);
    Arriving = newMask(Wide.getArg(LanesParameter));
    for (const Stop &At : Stops)
      Code.push_back(
          {At.MayBeEmpty ? F.newBlock("test") : nullptr, F.newBlock(At.Block->getName()), nullptr});
    Exit = F.newBlock("exit");
    B.CreateBr(Code.front().Body);

    for (auto [Index, At] : enumerate(Stops)) {
      if (At.MayBeEmpty)
        emitTest(Index);
      startAt(Code[Index].Body);
      F.startBlock(B.CreateLoad(B.getInt64Ty(), Arriving));
      if (At.EndsLoop)
        emitLoopEnd(At);
      else
        emitBlock(At);
    }
    startAt(Exit);
    B.CreateRet(Result ? B.CreateLoad(ResultType, Result) : nullptr);
  }

private:
  struct StopCode {
    BasicBlock *Test; // Looks whether lanes wait at the stop.
    BasicBlock *Body; // Runs it for the lanes in `Arriving`.
    AllocaInst *Waiting;
  };

  void startAt(BasicBlock *Block) {
    Block->moveAfter(&Wide.back());
    B.SetInsertPoint(Block);
  }

  AllocaInst *newMask(Value *Initial) {
    IRBuilder<> Entry(&Wide.getEntryBlock(), Wide.getEntryBlock().begin());
    AllocaInst *Mask = Entry.CreateAlloca(B.getInt64Ty());
    Entry.CreateStore(Initial, Mask);
    return Mask;
  }

  Value *waitingAt(unsigned Index) {
    if (!Code[Index].Waiting)
      Code[Index].Waiting = newMask(B.getInt64(0));
    return Code[Index].Waiting;
  }

  Value *takeWaiting(unsigned Index) {
    Value *Mask = B.CreateLoad(B.getInt64Ty(), waitingAt(Index));
    B.CreateStore(B.getInt64(0), waitingAt(Index));
    return MayLoseLanes ? ownOf(Mask) : Mask;
  }

  Value *ownOf(Value *Mask) {
    return B.CreateAnd(Mask,
                       B.CreateLoad(B.getInt64Ty(), F.waveField(offsetof(cpu_wave, own_lanes))));
  }

  // After a call that may have split the warp.
  void dropLostLanes(const Stop &At) {
    BasicBlock *Rest = F.newBlock("own");
    F.Active = ownOf(F.Active);
    F.PatternsOfBlock.clear();
    B.CreateCondBr(B.CreateIsNotNull(F.Active), Rest, testOfFirst(At.OthersMayWaitAt));
    B.SetInsertPoint(Rest);
  }

  // `Mask`, and the lanes that came to the target earlier.
  Value *withOthersAt(const Stop &From, unsigned Target, Value *Mask) {
    return From.OthersMayWaitAt.test(Target) ? B.CreateOr(Mask, takeWaiting(Target)) : Mask;
  }

  BasicBlock *testOfFirst(const StopSet &Candidates) const {
    return Candidates.empty() ? Exit : Code[Candidates.find_first()].Test;
  }

  void emitTest(unsigned Index) {
    startAt(Code[Index].Test);
    Value *Mask = takeWaiting(Index);
    B.CreateStore(Mask, Arriving);
    B.CreateCondBr(B.CreateIsNotNull(Mask), Code[Index].Body,
                   testOfFirst(Plan.stops()[Index].OthersMayWaitAt));
  }

  void sendAllTo(const Stop &From, unsigned Target) {
    bool IsStraight = goesStraightTo(From, Target);
    B.CreateStore(withOthersAt(From, Target, F.Active), IsStraight ? Arriving : waitingAt(Target));
    B.CreateBr(IsStraight ? Code[Target].Body : testOfFirst(From.OthersMayWaitAt));
  }

  void splitLanes(const Stop &From, Value *Taken) {
    Value *Masks[] = {Taken, B.CreateXor(F.Active, Taken)};
    for (auto [Target, Mask] : zip_equal(From.Targets, Masks))
      B.CreateStore(withOthersAt(From, Target, Mask), waitingAt(Target));
    B.CreateBr(testOfFirst(candidatesAfter(From, From.Targets)));
  }

  Value *spendTime(int32_t Cost) {
    Value *Address = F.waveField(offsetof(cpu_wave, time_slice));
    Value *Left = B.CreateSub(B.CreateLoad(B.getInt32Ty(), Address), B.getInt32(Cost));
    B.CreateStore(Left, Address);
    return Left;
  }

  void emitLoopEnd(const Stop &At) {
    BasicBlock *Yield = F.newBlock("yield"), *Again = F.newBlock("again");
    B.CreateCondBr(B.CreateIsNeg(spendTime(1)), Yield, Again,
                   MDBuilder(B.getContext()).createUnlikelyBranchWeights());
    B.SetInsertPoint(Yield);
    if (At.MayLoseLanes)
      callRuntime(B, WavePrefix + "yield_to_lanes", B.getVoidTy(), {F.Active, lanesThatLeft(At)});
    else
      callRuntime(B, WavePrefix + "yield", B.getVoidTy());
    B.CreateBr(Again);
    B.SetInsertPoint(Again);
    if (At.MayLoseLanes)
      dropLostLanes(At);
    sendAllTo(At, At.Targets.front());
  }

  Value *lanesThatLeft(const Stop &LoopEnd) {
    Value *Mask = B.getInt64(0);
    for (unsigned Index : LoopEnd.LoopExits)
      if (LoopEnd.OthersMayWaitAt.test(Index))
        Mask = B.CreateOr(B.CreateLoad(B.getInt64Ty(), waitingAt(Index)), Mask);
    return Mask;
  }

  void emitBlock(const Stop &At) {
    const BlockPlan &Block = Plan.planOf(At.Block);
    if (polls(*At.Block))
      spendTime(CPU_POLL_COST);
    Value *Votes = nullptr;
    for (const Step &S : Block.Steps) {
      if (S.Once)
        emitOnce(*S.Once);
      else
        Votes = emitLaneLoop(F, S);
      if (At.MayLoseLanes && S.Once && asDeviceCall(S.Once))
        dropLostLanes(At);
      if (S.Vote && !S.Vote->isTerminator())
        F.setUniform(*S.Vote, Votes);
    }
    leaveBlock(At, Votes);
  }

  void makeUniformCopies(ArrayRef<Copy> Copies) {
    SmallVector<Value *> Read;
    for (Copy C : Copies)
      Read.push_back(F.uniform(C.From));
    for (auto [C, New] : zip_equal(Copies, Read))
      F.setUniformPhi(*C.To, New);
  }

  // `Votes` are those of the block's last step.
  void leaveBlock(const Stop &At, Value *Votes) {
    Instruction &Last = *At.Block->getTerminator();
    if (isa<ReturnInst>(Last) && Result)
      B.CreateStore(F.uniform(Last.getOperand(0)), Result);
    // The copies may overwrite the condition.
    bool IsUniformChoice = At.Targets.size() == 2 && !At.SplitsLanes;
    Value *Condition = IsUniformChoice ? F.uniform(conditionOf(Last)) : nullptr;
    makeUniformCopies(Plan.planOf(At.Block).UniformCopies);

    if (At.SplitsLanes) {
      splitLanes(At, Votes);
    } else if (IsUniformChoice) {
      BasicBlock *Ways[] = {F.newBlock("then"), F.newBlock("else")};
      B.CreateCondBr(Condition, Ways[0], Ways[1], Last.getMetadata(LLVMContext::MD_prof));
      for (auto [Way, Target] : zip_equal(Ways, At.Targets)) {
        B.SetInsertPoint(Way);
        sendAllTo(At, Target);
      }
    } else if (At.Targets.empty()) {
      B.CreateBr(testOfFirst(At.OthersMayWaitAt));
    } else {
      sendAllTo(At, At.Targets.front());
    }
  }

  void emitOnce(Instruction &I) {
    if (I.getDebugLoc())
      B.SetCurrentDebugLocation(I.getDebugLoc());
    if (Plan.waveAddressOf(&I)) {
      emitWaveAccess(F, I);
      return;
    }
    if (Frame::canCrash(I)) {
      F.noteLane(F.firstLaneOf(F.Active));
      F.noteLocation(I);
    }
    Value *New = computeOnce(I);
    if (!Lanes.isVarying(&I))
      F.setUniform(I, New);
  }

  Value *computeOnce(Instruction &I) {
    if (asDeviceCall(&I))
      return emitCall(cast<CallInst>(I));
    switch (primitiveOf(&I)) {
    case Primitive::ThisWave:
      return B.CreateAddrSpaceCast(F.wave(), I.getType());
    case Primitive::Ballot:
      return B.CreateSelect(F.uniform(I.getOperand(0)), F.Active, B.getInt64(0));
    case Primitive::Shuffle:
      return emitValueOfLane(F, I.getOperand(ShuffledValue),
                             B.CreateZExt(F.uniform(I.getOperand(ShuffledLane)), B.getInt64Ty()));
    default:
      Instruction *New = F.clone(I, [&](Value *Operand) { return F.uniform(Operand); });
      if (isa<AllocaInst>(New))
        New->moveAfter(Arriving);
      return New;
    }
  }

  Value *emitCall(CallInst &Call) {
    Function *Callee = Call.getCalledFunction();
    SmallVector<Value *> Args{F.wave(), F.Active};
    if (Lanes.isVarying(&Call) && !Call.getType()->isVoidTy())
      Args.push_back(F.arrayOf(&Call));
    for (Value *Arg : Call.args())
      Args.push_back(Lanes.isVarying(Arg) ? F.arrayOf(Arg) : F.uniform(Arg));
    FunctionType *Type = wideType(Call.getFunctionType(), Callee, Lanes);
    if (Callee && isWarpFunction(*Callee))
      return callRuntime(B, RuntimePrefix + "warp_" + Callee->getName().substr(WarpPrefix.size()),
                         B.getVoidTy(), Args);
    callRuntime(B, WavePrefix + "enter", B.getVoidTy());
    Value *New = Callee ? B.CreateCall(Type, Callee, Args)
                        : callEachTarget(Type, F.arrayOf(Call.getCalledOperand()), Args);
    callRuntime(B, WavePrefix + "leave", B.getVoidTy());
    F.forgetLocation();
    return New;
  }

  // Lanes with the same pointer call it together.
  Value *callEachTarget(FunctionType *Type, Value *Targets, MutableArrayRef<Value *> Args) {
    BasicBlock *Before = B.GetInsertBlock(), *Body = F.newBlock("targets");
    B.CreateBr(Body);
    B.SetInsertPoint(Body);
    PHINode *Rest = B.CreatePHI(B.getInt64Ty(), 2);
    Value *Lane = F.firstLaneOf(Rest);
    F.noteLane(Lane);
    Value *Target = B.CreateLoad(B.getPtrTy(), B.CreateGEP(B.getPtrTy(), Targets, Lane));
    unsigned WaveSize = F.Context.Target.WaveSize;
    Value *All =
        B.CreateAlignedLoad(FixedVectorType::get(B.getPtrTy(), WaveSize), Targets, Align(1));
    Value *Same = B.CreateICmpEQ(All, B.CreateVectorSplat(WaveSize, Target));
    Args[LanesParameter] = B.CreateAnd(reinterpret(B, Same, B.getInt64Ty()), Rest);
    Value *Call = B.CreateCall(Type, Target, Args);
    Value *NextRest = B.CreateXor(Rest, Args[LanesParameter]);
    Rest->addIncoming(F.Active, Before);
    Rest->addIncoming(NextRest, Body);
    BasicBlock *After = F.newBlock("targets.done");
    B.CreateCondBr(B.CreateIsNotNull(NextRest), Body, After);
    B.SetInsertPoint(After);
    return Call;
  }

  Function &Wide;
  Divergence &Lanes;
  Schedule Plan;
  Frame F;
  IRBuilder<> &B;
  SmallVector<StopCode> Code;
  BasicBlock *Exit = nullptr;
  AllocaInst *Arriving = nullptr, *Result = nullptr;
  bool MayLoseLanes = false;
};

} // namespace

static Effort effortFor(const Function &F, const Device &Target) {
  // In a larger function, faster steps would cost too much time to compile.
  enum { MostForWholeWave = 300 };
  if (!Target.Optimises || F.hasFnAttribute(Attribute::Cold))
    return Effort::Scalar;
  bool IsSeldomRun = F.getName().ends_with(GPU_LOOKUP_SUFFIX);
  return F.getInstructionCount() > MostForWholeWave || IsSeldomRun ? Effort::Vectors
                                                                   : Effort::WholeWave;
}

static Function *widenFunction(Function &Original, Effort Level, WideContext Context) {
  auto *Wide = Function::Create(wideType(Original.getFunctionType(), &Original, Context.Lanes),
                                GlobalValue::InternalLinkage, "", Original.getParent());
  Wide->setSubprogram(Original.getSubprogram());
  Wide->addFnAttr("frame-pointer", "non-leaf");
  Wide->setUWTableKind(UWTableKind::Default);
  Wide->setDoesNotThrow();
  FunctionWidener(Original, *Wide, Level, Context).run();
  return Wide;
}

WideModule widen(Module &M, const Device &Target) {
  simplify(M, Target);
  WideModule Result;
  Library Lib(M, Target);
  SmallVector<std::pair<Function *, Function *>> Replacements;
  for (Function &F : M)
    if (!F.isDeclaration())
      Replacements.push_back({&F, nullptr});
  {
    Divergence Lanes(M);
    for (auto &[Original, Wide] : Replacements) {
      Effort Level = effortFor(*Original, Target);
      Wide = widenFunction(*Original, Level, {Target, Lanes, Lib, Result.Lines});
      if (Level == Effort::WholeWave)
        Result.WorthPolishing.push_back(Wide);
    }
  }
  for (auto [Original, Wide] : Replacements) {
    Wide->takeName(Original);
    Original->replaceAllUsesWith(Wide);
    Original->eraseFromParent();
  }
  Lib.link();
  measureStacks(M, Result);
  return Result;
}

} // namespace gpumemprof::cpu
