// Replaces the GPU's intrinsics, library calls and assembly.
#include "Builtins.h"
#include "common/AmdAssembly.h"
#include "widen/Primitives.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"

#include <dlfcn.h>

using namespace llvm;

namespace gpumemprof::cpu {

// The name under which the library or the runtime has a function: without its prefix and its
// types, and with _ for each dot. Empty for a function that is none of the GPU's.
static std::string builtinName(const Function &Callee) {
  StringRef Stem =
      Callee.getIntrinsicID() ? Intrinsic::getBaseName(Callee.getIntrinsicID()) : Callee.getName();
  static const StringMap<StringRef> OfCuda = {{"malloc", "dm_alloc"},
                                              {"free", "dm_dealloc"},
                                              {"vprintf", "vprintf"},
                                              {"__assertfail", "assertfail"}};
  if (isForNvidia(Callee) && OfCuda.contains(Stem))
    return OfCuda.at(Stem).str();
  for (StringRef Prefix : {"llvm.amdgcn.", "llvm.", "__ockl_", "__ocml_", RuntimePrefix.data()}) {
    if (!Stem.consume_front(Prefix))
      continue;
    std::string Name = Stem.str();
    std::replace(Name.begin(), Name.end(), '.', '_');
    return StringSwitch<std::string>(Name)
        .Case("readcyclecounter", "s_memtime")
        .Case("readsteadycounter", "s_memrealtime")
        .Case("steadyctr_u64", "s_memrealtime")
        .Case("s_barrier_wait", "s_barrier")
        .Case("debugtrap", "trap")
        .Case("ubsantrap", "trap")
        .Default(Name);
  }
  return "";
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
      .Case("native_sqrt", Intrinsic::sqrt)
      .Case("amdgcn_sqrt", Intrinsic::sqrt)
      .Case("trunc", Intrinsic::trunc)
      .Default(Intrinsic::not_intrinsic);
}

namespace {

// Each `lower` method returns the call's new value, or null if the call is not of its kind. For a
// call without a result, any value will do.
class Lowering {
public:
  Lowering(CallInst &Call, const Device &Target, Library &Lib)
      : Call(Call), B(&Call), Target(Target), Lib(Lib) {}

  Value *lower() {
    if (Call.isInlineAsm())
      return lowerAssembly();
    StringRef Symbol = Call.getCalledFunction()->getName();
    Name = builtinName(*Call.getCalledFunction());
    if (Name.empty())
      refuse("a call to '" + demangle(Symbol) + "', which no linked device code defines", &Call);
    for (auto Method : {&Lowering::lowerSpecial, &Lowering::lowerToLibrary, &Lowering::lowerMath,
                        &Lowering::lowerToRuntime})
      if (Value *Result = (this->*Method)())
        return Result;
    refuse("'" + Symbol + "'", &Call);
  }

private:
  Value *arg(unsigned Index) { return Call.getArgOperand(Index); }
  Value *nothing() { return B.getTrue(); }
  Value *asResult(Value *V) {
    return Call.getType()->isVoidTy() ? nothing() : reinterpret(B, V, Call.getType());
  }
  Value *ballot(Value *Condition) { return Lib.call(B, BuiltinPrefix + "ballot", Condition); }
  bool runtimeHas(const Twine &Symbol) const { return dlsym(Target.Runtime, Symbol.str().c_str()); }

  Value *lowerSpecial() {
    // Lanes are always in step, and memory is never late. Newer cards split a barrier in two, and
    // waiting is the half that matters.
    static constexpr StringLiteral Idle[] = {
        "wave_barrier",  "s_waitcnt",           "s_nop",        "s_setprio",       "iglp_opt",
        "sched_barrier", "sched_group_barrier", "s_dcache_inv", "s_barrier_signal"};
    if (is_contained(Idle, Name))
      return nothing();
    if (Name == "icmp" || Name == "fcmp") {
      auto Predicate = CmpInst::Predicate(cast<ConstantInt>(arg(2))->getZExtValue());
      return asResult(ballot(B.CreateCmp(Predicate, arg(0), arg(1))));
    }
    if (Name == "read_register")
      return lowerRegister();
    if (Name == "canonicalize")
      return arg(0);
    if (Name == "fdot2")
      return lowerDotProduct();
    AtomicRMWInst::BinOp Update = StringSwitch<AtomicRMWInst::BinOp>(Name)
                                      .EndsWith("_atomic_fadd", AtomicRMWInst::FAdd)
                                      .Case("ds_fadd", AtomicRMWInst::FAdd)
                                      .Case("atomic_add_noret_f32", AtomicRMWInst::FAdd)
                                      .EndsWith("_atomic_fmin", AtomicRMWInst::FMin)
                                      .EndsWith("_atomic_fmax", AtomicRMWInst::FMax)
                                      .Default(AtomicRMWInst::BAD_BINOP);
    if (Update != AtomicRMWInst::BAD_BINOP && arg(0)->getType()->isPointerTy())
      return B.CreateAtomicRMW(Update, arg(0), arg(1), MaybeAlign(), AtomicOrdering::Monotonic);
    return nullptr;
  }

  Value *lowerRegister() {
    auto *Node = cast<MDNode>(cast<MetadataAsValue>(arg(0))->getMetadata());
    StringRef Register = cast<MDString>(Node->getOperand(0))->getString();
    if (!Register.starts_with("exec"))
      refuse("a read of the register " + Register, &Call);
    return asResult(B.CreateLShr(ballot(B.getTrue()), Register == "exec_hi" ? 32 : 0));
  }

  Value *lowerDotProduct() {
    auto *Wide = FixedVectorType::get(B.getFloatTy(), 2);
    Value *Products = B.CreateFMul(B.CreateFPExt(arg(0), Wide), B.CreateFPExt(arg(1), Wide));
    Value *Sum = B.CreateFAddReduce(arg(2), Products);
    Value *Clamped = B.CreateMinNum(B.CreateMaxNum(Sum, ConstantFP::get(Sum->getType(), 0)),
                                    ConstantFP::get(Sum->getType(), 1));
    return B.CreateSelect(arg(3), Clamped, Sum);
  }

  Value *lowerToLibrary() {
    static constexpr StringLiteral MoveAnyType[] = {"readlane",   "readfirstlane", "writelane",
                                                    "mov_dpp",    "update_dpp",    "permlane16",
                                                    "permlanex16"};
    if (!Lib.has(BuiltinPrefix + Name))
      return nullptr;
    if (is_contained(MoveAnyType, Name))
      return moveInWords();
    return asResult(Lib.call(B, BuiltinPrefix + Name, SmallVector<Value *>(Call.args())));
  }

  // The library moves 32 bits between lanes, as a card does.
  Value *moveInWords() {
    unsigned Bits = alignTo(Call.getDataLayout().getTypeSizeInBits(Call.getType()), 32);
    Type *Whole = B.getIntNTy(Bits);
    Value *Result = ConstantInt::get(Whole, 0);
    for (unsigned Shift = 0; Shift < Bits; Shift += 32) {
      SmallVector<Value *> Args(Call.args());
      for (Value *&Arg : Args)
        if (Arg->getType() == Call.getType())
          Arg = B.CreateLShr(reinterpret(B, Arg, Whole), Shift);
      Value *Word = B.CreateZExt(Lib.call(B, BuiltinPrefix + Name, Args), Whole);
      Result = B.CreateOr(Result, B.CreateShl(Word, Shift));
    }
    return asResult(Result);
  }

  Value *callPure(const Twine &Symbol, Type *Result, ArrayRef<Value *> Args) {
    CallInst *New = callRuntime(B, Symbol, Result, Args);
    if (none_of(Args, [](Value *Arg) { return Arg->getType()->isPointerTy(); }))
      New->setDoesNotAccessMemory();
    return New;
  }

  // The runtime computes halves as floats.
  Value *callMath(const std::string &Symbol, Type *Result, SmallVector<Value *> Args) {
    for (Value *&Arg : Args)
      if (Arg->getType()->isHalfTy())
        Arg = B.CreateFPExt(Arg, B.getFloatTy());
    if (Result->isIntegerTy())
      return B.CreateTrunc(callPure(Symbol, B.getInt32Ty(), Args), Result);
    Type *Computed = Result->isHalfTy() ? B.getFloatTy() : Result;
    return B.CreateFPTrunc(callPure(Symbol, Computed, Args), Result);
  }

  Value *lowerMath() {
    if (Call.arg_empty() || !arg(0)->getType()->isFPOrFPVectorTy())
      return nullptr;
    bool IsInstruction = Call.getCalledFunction()->getName().starts_with("llvm.amdgcn.");
    std::string Stem = IsInstruction ? "amdgcn_" + Name : StringRef(Name).rsplit('_').first.str();
    if (Intrinsic::ID Simple = intrinsicFor(Stem))
      return B.CreateIntrinsic(Call.getType(), Simple, SmallVector<Value *>(Call.args()));
    if (Stem == "amdgcn_rcp")
      return B.CreateFDiv(ConstantFP::get(Call.getType(), 1), arg(0));
    if (Stem == "rsqrt" || Stem == "amdgcn_rsq")
      return lowerReciprocalRoot();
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

  // In doubles, so that a float is rounded only once.
  Value *lowerReciprocalRoot() {
    Type *Wide = Call.getType()->getWithNewType(B.getDoubleTy());
    Value *Root = B.CreateUnaryIntrinsic(Intrinsic::sqrt, B.CreateFPExt(arg(0), Wide));
    return B.CreateFPTrunc(B.CreateFDiv(ConstantFP::get(Wide, 1), Root), Call.getType());
  }

  Value *lowerToRuntime() {
    if (runtimeHas(WavePrefix + Name))
      return callRuntime(B, WavePrefix + Name, Call.getType());
    if (!runtimeHas(RuntimePrefix + Name))
      return nullptr;
    // C takes small integers widened.
    SmallVector<Value *> Args(Call.args());
    for (Value *&Arg : Args)
      if (Arg->getType()->isIntegerTy())
        Arg = B.CreateZExt(Arg, B.getInt64Ty());
    CallInst *New = callRuntime(B, RuntimePrefix + Name, Call.getType(), Args);
    if (Call.doesNotAccessMemory())
      New->setDoesNotAccessMemory();
    return New;
  }

  Value *lowerAssembly() {
    if (std::optional<AssemblyAccess> Access = asSingleAccess(Call))
      return lowerAccess(*Access);
    StringRef Text = cast<InlineAsm>(Call.getCalledOperand())->getAsmString();
    if (onlyWaits(Text) && Call.getType()->isVoidTy())
      return B.CreateFence(AtomicOrdering::SequentiallyConsistent, SyncScope::SingleThread);
    if (onlyWaits(Text) && Call.arg_size() == 1 && arg(0)->getType() == Call.getType())
      return arg(0);
    refuse("the inline assembly '" + Text.trim().split('\n').first + "'", &Call);
  }

  // Libraries use these for what other groups read or write at the same time. 16 bytes go in one
  // instruction, as on a card.
  Value *lowerAccess(const AssemblyAccess &Access) {
    Type *Bits = B.getIntNTy(8 * Access.Bytes);
    Type *Moved = Access.Bytes > 8 ? FixedVectorType::get(B.getInt32Ty(), Access.Bytes / 4) : Bits;
    if (Access.Stored)
      return B.CreateAlignedStore(reinterpret(B, Access.Stored, Moved), Access.Address, Align(1),
                                  /*isVolatile=*/true);
    Value *Loaded = B.CreateAlignedLoad(Moved, Access.Address, Align(1), /*isVolatile=*/true);
    return asResult(Access.ExtendsSign ? B.CreateSExt(Loaded, B.getInt32Ty()) : Loaded);
  }

  CallInst &Call;
  IRBuilder<> B;
  const Device &Target;
  Library &Lib;
  std::string Name;
};

} // namespace

static bool needsLowering(const CallInst &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || !Callee->isDeclaration())
    return Call.isInlineAsm() && !isForNvidia(*Call.getFunction());
  static constexpr Intrinsic::ID TargetDependent[] = {
      Intrinsic::trap,          Intrinsic::debugtrap,        Intrinsic::ubsantrap,
      Intrinsic::read_register, Intrinsic::readcyclecounter, Intrinsic::readsteadycounter,
      Intrinsic::vastart,       Intrinsic::canonicalize};
  return !Callee->isIntrinsic() || Callee->getName().starts_with("llvm.amdgcn.") ||
         is_contained(TargetDependent, Callee->getIntrinsicID());
}

void lowerBuiltins(Module &M, const Device &Target, Library &Lib) {
  SmallVector<CallInst *> Calls;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallInst>(&I); Call && needsLowering(*Call))
        Calls.push_back(Call);
  for (CallInst *Call : Calls) {
    Value *Result = Lowering(*Call, Target, Lib).lower();
    if (!Call->getType()->isVoidTy())
      Call->replaceAllUsesWith(Result);
    Call->eraseFromParent();
  }
}

} // namespace gpumemprof::cpu
