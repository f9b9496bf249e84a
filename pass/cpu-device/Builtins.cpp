// Replaces the GPU's intrinsics, library calls and assembly by plain IR or calls to the runtime.
#include "Retarget.h"
#include "abi/cpu_device.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

#include <dlfcn.h>

using namespace llvm;

namespace gpumemprof::cpu {

// Whenever a work-item runs, it finds the same there.
static Value *loadUnchanging(IRBuilder<> &B, Type *Type, Value *Address) {
  LoadInst *Load = B.CreateLoad(Type, Address);
  Load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(B.getContext(), {}));
  return Load;
}

Value *loadItemField(IRBuilder<> &B, Type *Type, Value *Offset) {
  Module &M = *B.GetInsertBlock()->getModule();
  GlobalVariable *Item = M.getNamedGlobal(CPU_ITEM_NAME);
  if (!Item)
    Item = new GlobalVariable(M, B.getPtrTy(), false, GlobalValue::ExternalLinkage, nullptr,
                              CPU_ITEM_NAME, nullptr, GlobalValue::InitialExecTLSModel, Generic);
  Value *Address = loadUnchanging(B, B.getPtrTy(), B.CreateThreadLocalAddress(Item));
  return loadUnchanging(B, Type, B.CreatePtrAdd(Address, Offset));
}

Value *loadGroupField(IRBuilder<> &B, Type *Type, Value *Offset) {
  Value *Group = loadItemField(B, B.getPtrTy(), B.getInt32(offsetof(cpu_item, group)));
  return loadUnchanging(B, Type, B.CreatePtrAdd(Group, Offset));
}

namespace {

// Each `lower` method returns the call's new value, or null if the call is not of its kind. For a
// call without a result, any value will do.
class Lowering {
public:
  Lowering(CallInst &Call, const Device &Target) : Call(Call), B(&Call), Target(Target) {}

  Value *lower() {
    if (Call.isInlineAsm())
      return lowerAssembly();
    Function *Callee = Call.getCalledFunction();
    StringRef Symbol = Callee->getName();
    IsInstruction = Symbol.starts_with("llvm.amdgcn.");
    StringRef Stem = Callee->isIntrinsic() && Callee->getIntrinsicID()
                         ? Intrinsic::getBaseName(Callee->getIntrinsicID())
                         : Symbol;
    for (StringRef Prefix : {"llvm.amdgcn.", "llvm.", "__ockl_", "__ocml_", RuntimePrefix.data()})
      if (Name.empty() && Stem.consume_front(Prefix))
        Name = Stem.str();
    std::replace(Name.begin(), Name.end(), '.', '_');
    for (auto Method : {&Lowering::lowerPosition, &Lowering::lowerSpecial, &Lowering::lowerMath,
                        &Lowering::lowerToRuntime})
      if (Value *Result = Name.empty() ? nullptr : (this->*Method)())
        return Result;
    if (Name.empty())
      refuse("a call to '" + demangle(Symbol) + "', which no linked device code defines", &Call);
    refuse("'" + Symbol + "'", &Call);
  }

private:
  Value *arg(unsigned Index) { return Call.getArgOperand(Index); }
  Value *nothing() { return B.getTrue(); }

  bool runtimeHas(const Twine &Symbol) const { return dlsym(Target.Runtime, Symbol.str().c_str()); }

  Value *callRuntime(const Twine &Symbol, Type *Result, ArrayRef<Value *> Args) {
    SmallVector<Type *> Types;
    for (Value *Arg : Args)
      Types.push_back(Arg->getType());
    return B.CreateCall(Call.getModule()->getOrInsertFunction(
                            Symbol.str(), FunctionType::get(Result, Types, false)),
                        Args);
  }

  bool fitsWord(Type *T) const {
    return T->isPointerTy() || (T->getPrimitiveSizeInBits() && T->getPrimitiveSizeInBits() <= 64);
  }

  Value *toWord(Value *V) {
    if (!fitsWord(V->getType()))
      refuse("'" + Call.getCalledFunction()->getName() + "' on more than 64 bits", &Call);
    if (V->getType()->isPointerTy())
      return B.CreatePtrToInt(B.CreateAddrSpaceCast(V, B.getPtrTy()), B.getInt64Ty());
    Type *Bits = B.getIntNTy(V->getType()->getPrimitiveSizeInBits());
    return B.CreateZExt(B.CreateBitCast(V, Bits), B.getInt64Ty());
  }

  Value *fromWord(Value *Word) {
    Type *T = Call.getType();
    if (T->isVoidTy())
      return nothing();
    if (T->isPointerTy())
      return B.CreateAddrSpaceCast(B.CreateIntToPtr(Word, B.getPtrTy()), T);
    return B.CreateBitCast(B.CreateTrunc(Word, B.getIntNTy(T->getPrimitiveSizeInBits())), T);
  }

  // The place stays 0 until orderMeetings.
  Value *meetWave(StringRef Operation, ArrayRef<Value *> Args) {
    SmallVector<Value *> Words = {B.getInt64(0)};
    for (Value *Arg : Args)
      Words.push_back(toWord(Arg));
    return callRuntime(WavePrefix + Operation, B.getInt64Ty(), Words);
  }

  Value *lowerPosition() {
    StringRef Query = Name;
    Value *Axis = nullptr;
    if (Query.starts_with("get_") && Call.arg_size() == 1) {
      Axis = arg(0);
    } else if (Query.starts_with("workitem_id_") || Query.starts_with("workgroup_id_")) {
      Axis = B.getInt32(Query.back() - 'x');
      Query = Query.starts_with("workitem") ? "get_local_id" : "get_group_id";
    } else {
      return nullptr;
    }
    auto Field = [&](auto Load, unsigned Start) {
      Value *Offset = B.CreateAdd(B.getInt32(Start), B.CreateMul(Axis, B.getInt32(4)));
      return B.CreateZExt(Load(B, B.getInt32Ty(), Offset), Call.getType());
    };
    auto Item = [&] { return Field(loadItemField, offsetof(cpu_item, id)); };
    auto Group = [&] { return Field(loadGroupField, offsetof(cpu_group, id)); };
    auto Size = [&] { return Field(loadGroupField, offsetof(cpu_group, size)); };
    auto Count = [&] { return Field(loadGroupField, offsetof(cpu_group, count)); };
    return Query == "get_local_id"      ? Item()
           : Query == "get_group_id"    ? Group()
           : Query == "get_local_size"  ? Size()
           : Query == "get_num_groups"  ? Count()
           : Query == "get_global_size" ? B.CreateMul(Size(), Count())
           : Query == "get_global_id"   ? B.CreateAdd(B.CreateMul(Size(), Group()), Item())
                                        : nullptr;
  }

  Value *lowerSpecial() {
    static constexpr StringLiteral Hints[] = {"s_waitcnt",          "s_nop",         "s_setprio",
                                              "iglp_opt",           "sched_barrier", "s_dcache_inv",
                                              "sched_group_barrier"};
    if (is_contained(Hints, Name))
      return nothing();
    if (Name == "unit")
      return loadGroupField(B, B.getInt32Ty(), B.getInt32(offsetof(cpu_group, unit)));
    if (Name == "wavefrontsize")
      return B.getInt32(Target.WaveSize);
    if (Name == "icmp" || Name == "fcmp") {
      auto Predicate = CmpInst::Predicate(cast<ConstantInt>(arg(2))->getZExtValue());
      return fromWord(meetWave("ballot", B.CreateCmp(Predicate, arg(0), arg(1))));
    }
    if (Name == "read_register") {
      auto *Node = cast<MDNode>(cast<MetadataAsValue>(arg(0))->getMetadata());
      StringRef Register = cast<MDString>(Node->getOperand(0))->getString();
      if (!Register.starts_with("exec"))
        refuse("a read of the register " + Register, &Call);
      return fromWord(
          B.CreateLShr(meetWave("ballot", B.getTrue()), Register == "exec_hi" ? 32 : 0));
    }
    if (Name == "canonicalize")
      return arg(0);
    if (Name == "global_atomic_fadd" || Name == "flat_atomic_fadd" || Name == "ds_fadd")
      return B.CreateAtomicRMW(AtomicRMWInst::FAdd, arg(0), arg(1), MaybeAlign(),
                               AtomicOrdering::Monotonic);
    // Newer cards split a barrier in two, and waiting is the half that matters.
    if (Name == "s_barrier_signal")
      return nothing();
    if (Name == "fdot2") {
      auto *Wide = FixedVectorType::get(B.getFloatTy(), 2);
      Value *Products = B.CreateFMul(B.CreateFPExt(arg(0), Wide), B.CreateFPExt(arg(1), Wide));
      Value *Sum = B.CreateFAddReduce(arg(2), Products);
      Value *Clamped = B.CreateMinNum(B.CreateMaxNum(Sum, ConstantFP::get(Sum->getType(), 0)),
                                      ConstantFP::get(Sum->getType(), 1));
      return B.CreateSelect(arg(3), Clamped, Sum);
    }
    Name = StringSwitch<std::string>(Name)
               .Case("readcyclecounter", "s_memtime")
               .Case("readsteadycounter", "s_memrealtime")
               .Case("s_barrier_wait", "s_barrier")
               .Case("steadyctr_u64", "s_memrealtime")
               .Case("debugtrap", "trap")
               .Case("ubsantrap", "trap")
               .Default(Name);
    return nullptr;
  }

  // These are single instructions, or close to it.
  static Intrinsic::ID intrinsicFor(StringRef Function) {
    return StringSwitch<Intrinsic::ID>(Function)
        .Case("ceil", Intrinsic::ceil)
        .Case("copysign", Intrinsic::copysign)
        .Case("fabs", Intrinsic::fabs)
        .Case("floor", Intrinsic::floor)
        .Case("fma", Intrinsic::fma)
        .Case("fmax", Intrinsic::maxnum)
        .Case("fmin", Intrinsic::minnum)
        .Case("rint", Intrinsic::rint)
        .Case("sqrt", Intrinsic::sqrt)
        .Case("trunc", Intrinsic::trunc)
        .Default(Intrinsic::not_intrinsic);
  }

  Value *callMath(const std::string &Symbol, Type *Result, SmallVector<Value *> Args) {
    for (Value *&Arg : Args)
      if (Arg->getType()->isHalfTy())
        Arg = B.CreateFPExt(Arg, B.getFloatTy());
    if (Result->isIntegerTy())
      return B.CreateTrunc(callRuntime(Symbol, B.getInt32Ty(), Args), Result);
    Type *Computed = Result->isHalfTy() ? B.getFloatTy() : Result;
    return B.CreateFPTrunc(callRuntime(Symbol, Computed, Args), Result);
  }

  Value *lowerMath() {
    if (Call.arg_empty() || !arg(0)->getType()->isFPOrFPVectorTy())
      return nullptr;
    std::string Stem = IsInstruction ? "amdgcn_" + Name : StringRef(Name).rsplit('_').first.str();
    if (Intrinsic::ID Simple = intrinsicFor(Stem))
      return B.CreateIntrinsic(Call.getType(), Simple, SmallVector<Value *>(Call.args()));
    std::string Symbol =
        (RuntimePrefix + Stem + (arg(0)->getType()->isDoubleTy() ? "_f64" : "_f32")).str();
    if (!runtimeHas(Symbol))
      return nullptr;
    auto *Vector = dyn_cast<FixedVectorType>(Call.getType());
    if (!Vector)
      return callMath(Symbol, Call.getType(), SmallVector<Value *>(Call.args()));
    Value *Result = PoisonValue::get(Vector);
    for (uint64_t I = 0; I < Vector->getNumElements(); ++I) {
      SmallVector<Value *> Elements;
      for (Value *Arg : Call.args())
        Elements.push_back(B.CreateExtractElement(Arg, I));
      Result =
          B.CreateInsertElement(Result, callMath(Symbol, Vector->getElementType(), Elements), I);
    }
    return Result;
  }

  Value *lowerToRuntime() {
    SmallVector<Value *> Args(Call.args());
    if (runtimeHas(WavePrefix + Name))
      return fromWord(meetWave(Name, Args));
    std::string Symbol =
        ((runtimeHas(GroupPrefix + Name) ? GroupPrefix : RuntimePrefix) + Name).str();
    if (!runtimeHas(Symbol))
      return nullptr;
    // C takes small integers widened, and short vectors as integers.
    for (Value *&Arg : Args)
      if (Arg->getType()->isIntOrIntVectorTy())
        Arg = toWord(Arg);
    return callRuntime(Symbol, Call.getType(), Args);
  }

  // Only what does nothing: compiler barriers, and waits for memory.
  Value *lowerAssembly() {
    auto *Assembly = cast<InlineAsm>(Call.getCalledOperand());
    StringRef Text = StringRef(Assembly->getAsmString()).trim();
    bool Waits = Text.starts_with("s_waitcnt") || Text.starts_with("s_nop");
    bool IsIdle = Text.empty() || ((Waits || Text.starts_with(";")) && !Text.contains('\n'));
    if (IsIdle && Call.getType()->isVoidTy())
      return B.CreateFence(AtomicOrdering::SequentiallyConsistent, SyncScope::SingleThread);
    if (IsIdle && Call.arg_size() == 1 && arg(0)->getType() == Call.getType())
      return arg(0);
    refuse("the inline assembly '" + Text.split('\n').first + "'", &Call);
  }

  CallInst &Call;
  IRBuilder<> B;
  const Device &Target;
  std::string Name; // Without its prefix and its types, and with _ for each dot.
  bool IsInstruction = false;
};

} // namespace

static bool needsLowering(const CallInst &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || !Callee->isDeclaration())
    return Call.isInlineAsm();
  static constexpr Intrinsic::ID TargetDependent[] = {
      Intrinsic::trap,          Intrinsic::debugtrap,        Intrinsic::ubsantrap,
      Intrinsic::read_register, Intrinsic::readcyclecounter, Intrinsic::readsteadycounter,
      Intrinsic::vastart,       Intrinsic::canonicalize};
  return !Callee->isIntrinsic() || Callee->getName().starts_with("llvm.amdgcn.") ||
         is_contained(TargetDependent, Callee->getIntrinsicID());
}

void lowerBuiltins(Module &M, const Device &Target) {
  SmallVector<CallInst *> Calls;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallInst>(&I); Call && needsLowering(*Call))
        Calls.push_back(Call);
  for (CallInst *Call : Calls) {
    Value *Result = Lowering(*Call, Target).lower();
    if (!Call->getType()->isVoidTy())
      Call->replaceAllUsesWith(Result);
    Call->eraseFromParent();
  }
}

} // namespace gpumemprof::cpu
