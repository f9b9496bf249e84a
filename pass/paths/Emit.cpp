// Emits the loads and stores of the thread's state, and the calls of operator new with a hint.
#include "paths/Emit.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace gpumemprof::paths {
namespace {

constexpr size_t MostInlineCases = 3;

Value *stateAddress(IRBuilder<> &B, StringRef Name) {
  Module &M = *B.GetInsertBlock()->getModule();
  auto *State = cast<GlobalVariable>(M.getOrInsertGlobal(Name, B.getInt64Ty()));
  State->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
  return B.CreateThreadLocalAddress(State);
}

// These are volatile because LTO optimises again, and takes malloc to read none of our memory.
Value *loadState(IRBuilder<> &B, StringRef Name) {
  return B.CreateLoad(B.getInt64Ty(), stateAddress(B, Name), /*isVolatile=*/true);
}

void storeState(IRBuilder<> &B, Value *State, StringRef Name) {
  B.CreateStore(State, stateAddress(B, Name), /*isVolatile=*/true);
}

Function *stepFunction(Module &M, const Step &Taken) {
  IRBuilder<> B(M.getContext());
  Function *F = Function::Create(FunctionType::get(B.getInt64Ty(), B.getInt64Ty(), false),
                                 GlobalValue::InternalLinkage, "gpu_memprof.step", M);
  F->setDoesNotThrow();
  BasicBlock *Entry = BasicBlock::Create(M.getContext(), "", F);
  auto Returning = [&](uint64_t State) {
    BasicBlock *Block = BasicBlock::Create(M.getContext(), "", F);
    IRBuilder<>(Block).CreateRet(B.getInt64(State));
    return Block;
  };
  B.SetInsertPoint(Entry);
  SwitchInst *Switch = B.CreateSwitch(F->getArg(0), Returning(Taken.Default));
  for (auto [Before, After] : Taken.Cases)
    Switch->addCase(B.getInt64(Before), Returning(After));
  return F;
}

Value *takeStep(IRBuilder<> &B, Value *State, const Step &Taken) {
  if (Taken.Cases.size() > MostInlineCases)
    return B.CreateCall(stepFunction(*B.GetInsertBlock()->getModule(), Taken), State);
  Value *Next = B.getInt64(Taken.Default);
  for (auto [Before, After] : Taken.Cases)
    Next = B.CreateSelect(B.CreateICmpEQ(State, B.getInt64(Before)), B.getInt64(After), Next);
  return Next;
}

// That of C serves for cleanups in C++ too, but functions that differ in it cannot be inlined.
Constant *personalityFor(Module &M) {
  if (Function *OfCxx = M.getFunction("__gxx_personality_v0"))
    return OfCxx;
  auto *Type = FunctionType::get(Type::getInt32Ty(M.getContext()), true);
  return cast<Constant>(M.getOrInsertFunction("__gcc_personality_v0", Type).getCallee());
}

// Gives the call a landing pad that only passes the exception on.
CallBase &turnIntoInvoke(CallInst &Call) {
  Function &F = *Call.getFunction();
  if (!F.hasPersonalityFn())
    F.setPersonalityFn(personalityFor(*F.getParent()));
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "", &F));
  B.SetCurrentDebugLocation(Call.getDebugLoc());
  LandingPadInst *Pad = B.CreateLandingPad(StructType::get(B.getPtrTy(), B.getInt32Ty()), 0);
  Pad->setCleanup(true);
  B.CreateResume(Pad);
  BasicBlock *Block = Call.getParent();
  changeToInvokeAndSplitBasicBlock(&Call, Pad->getParent());
  return *cast<InvokeInst>(Block->getTerminator());
}

void storeAfter(CallBase &Call, Value *State, StringRef Name) {
  IRBuilder<> B(&Call);
  if (!isa<InvokeInst>(Call)) {
    cast<CallInst>(Call).setTailCall(false);
    B.SetInsertPoint(Call.getParent(), std::next(Call.getIterator()));
    storeState(B, State, Name);
    return;
  }
  for (unsigned Index = 0; Index < Call.getNumSuccessors(); ++Index) {
    BasicBlock *Next = Call.getSuccessor(Index);
    if (!Next->getSinglePredecessor())
      Next = SplitBlockPredecessors(Next, Call.getParent(), "");
    B.SetInsertPoint(Next, Next->getFirstInsertionPt());
    storeState(B, State, Name);
  }
}

Step hintsOf(const Step &Taken) {
  auto Hint = [](uint64_t State) -> uint64_t {
    return State & ABI_PATH_IS_CHOSEN ? ABI_HINT_COLD : ABI_HINT_NOT_COLD;
  };
  Step Hints{Hint(Taken.Default), {}};
  for (auto [Before, After] : Taken.Cases)
    if (Hint(After) != Hints.Default)
      Hints.Cases.emplace_back(Before, Hint(After));
  return Hints;
}

} // namespace

void emitStepAround(CallBase &Call, const Step &Taken, StringRef StateName) {
  IRBuilder<> B(&Call);
  Value *Before = loadState(B, StateName);
  storeState(B, takeStep(B, Before, Taken), StateName);
  bool NeedsPad =
      isa<CallInst>(Call) && !Call.doesNotThrow() && !Call.getFunction()->doesNotThrow();
  storeAfter(NeedsPad ? turnIntoInvoke(cast<CallInst>(Call)) : Call, Before, StateName);
}

void emitRestoreAfter(CallBase &Call, StringRef StateName) {
  IRBuilder<> B(&Call);
  storeAfter(Call, loadState(B, StateName), StateName);
}

// Only the calls of new-expressions and of std::allocator are builtin. Others must reach the very
// function that they name.
bool callsPlainNew(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  StringRef Name = Callee && !Call.isNoBuiltin() ? Callee->getName() : "";
  if (!Name.consume_front("_Znwm") && !Name.consume_front("_Znam"))
    return false;
  Name.consume_front("St11align_val_t");
  Name.consume_front("RKSt9nothrow_t");
  return Name.empty();
}

void emitHintedNew(CallBase &Call, const Step &Taken) {
  IRBuilder<> B(&Call);
  Step Hints = hintsOf(Taken);
  Value *State = Hints.Cases.empty() ? nullptr : loadState(B, ABI_HINT_STATE);
  SmallVector<Value *> Arguments(Call.args());
  Arguments.push_back(B.CreateTrunc(takeStep(B, State, Hints), B.getInt8Ty()));
  SmallVector<Type *> Types(Call.getFunctionType()->params());
  Types.push_back(B.getInt8Ty());
  FunctionCallee Callee = Call.getModule()->getOrInsertFunction(
      (Call.getCalledFunction()->getName() + "12__hot_cold_t").str(),
      FunctionType::get(Call.getType(), Types, false));
  CallBase *Hinted;
  if (auto *Invoke = dyn_cast<InvokeInst>(&Call))
    Hinted = B.CreateInvoke(Callee, Invoke->getNormalDest(), Invoke->getUnwindDest(), Arguments);
  else
    Hinted = B.CreateCall(Callee, Arguments);
  Hinted->setAttributes(Call.getAttributes());
  Hinted->addParamAttr(Arguments.size() - 1, Attribute::ZExt);
  Call.replaceAllUsesWith(Hinted);
  Call.eraseFromParent();
}

} // namespace gpumemprof::paths
