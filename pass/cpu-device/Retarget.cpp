// Gives a device module the CPU's conventions for memory and calls, and describes it to the runtime.
#include "Retarget.h"
#include "abi/cpu_device.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;

namespace gpumemprof::cpu {

static bool isKernel(const Function &F) {
  return F.getCallingConv() == CallingConv::AMDGPU_KERNEL && !F.isDeclaration();
}

static uint64_t sizeOf(const GlobalVariable &Variable) {
  return Variable.getParent()->getDataLayout().getTypeAllocSize(Variable.getValueType());
}

using Reached = SmallSetVector<GlobalValue *, 16>;

// Adds all that the members of `Found` name, directly or not.
static void addReachable(Reached &Found) {
  SmallPtrSet<Constant *, 32> Seen;
  std::function<void(User &)> AddOperands = [&](User &Holder) {
    for (Value *Operand : Holder.operands()) {
      if (auto *Named = dyn_cast_or_null<GlobalValue>(Operand))
        Found.insert(Named);
      else if (auto *Inner = dyn_cast_or_null<Constant>(Operand);
               Inner && Seen.insert(Inner).second)
        AddOperands(*Inner);
    }
  };
  for (size_t Next = 0; Next < Found.size(); ++Next) {
    AddOperands(*Found[Next]);
    if (auto *F = dyn_cast<Function>(Found[Next]))
      for (Instruction &I : instructions(F))
        AddOperands(I);
  }
}

// The host may look these up by name.
static bool isSymbol(const GlobalVariable &Variable) {
  return !Variable.isDeclaration() && !Variable.getName().starts_with("llvm.") &&
         Variable.getAddressSpace() != Shared &&
         (!Variable.hasLocalLinkage() || Variable.isExternallyInitialized());
}

// What no kernel reaches is no reason to refuse a program.
static void removeUnreachable(Module &M) {
  if (M.getNamedGlobal("llvm.global_ctors"))
    refuse("device variables with constructors", nullptr);
  Reached Live;
  for (GlobalValue &Value : M.global_values())
    if (isa<Function>(Value) ? isKernel(cast<Function>(Value))
                             : isa<GlobalVariable>(Value) && isSymbol(cast<GlobalVariable>(Value)))
      Live.insert(&Value);
  addReachable(Live);
  for (GlobalValue &Value : make_early_inc_range(M.global_values())) {
    if (Live.contains(&Value))
      continue;
    Value.replaceAllUsesWith(PoisonValue::get(Value.getType()));
    Value.eraseFromParent();
  }
}

// The device libraries, which we do without, would define these.
static void defineLibraryControls(Module &M, const Device &Target) {
  const std::pair<StringRef, unsigned> Controls[] = {
      {"__oclc_ABI_version", 500}, {"__oclc_wavefrontsize64", Target.WaveSize == 64}};
  for (auto [Name, Setting] : Controls)
    if (GlobalVariable *Control = M.getNamedGlobal(Name); Control && Control->isDeclaration())
      Control->setInitializer(ConstantInt::get(Control->getValueType(), Setting));
  for (GlobalVariable &Variable : M.globals())
    if (Variable.isDeclaration() && Variable.getAddressSpace() != Shared)
      refuse("a use of '" + Variable.getName() + "', which no linked device code defines", nullptr);
}

static Value *sharedBase(IRBuilder<> &B) {
  return loadGroupField(B, B.getPtrTy(Shared), B.getInt32(offsetof(cpu_group, shared)));
}

// Each variable gets its own offset in the running group's shared memory. Returns where they end.
static uint64_t placeSharedVariables(Module &M) {
  enum { DynamicAlignment = 256 };
  SmallVector<std::pair<GlobalVariable *, uint64_t>> Offsets;
  uint64_t End = 0;
  for (GlobalVariable &Variable : M.globals()) {
    if (Variable.getAddressSpace() != Shared)
      continue;
    End = alignTo(End, M.getDataLayout().getPreferredAlign(&Variable));
    Offsets.push_back({&Variable, End});
    End += sizeOf(Variable);
  }
  End = alignTo(End, DynamicAlignment);
  for (auto [Variable, Offset] : Offsets) {
    DenseMap<Function *, Value *> Addresses;
    convertUsersOfConstantsToInstructions({Variable});
    for (Use &Use : make_early_inc_range(Variable->uses())) {
      if (!isa<Instruction>(Use.getUser()))
        refuse("the address of shared memory in the initialiser of a variable", nullptr);
      Function *F = cast<Instruction>(Use.getUser())->getFunction();
      IRBuilder<> B(&F->getEntryBlock().front());
      Value *&Address = Addresses[F];
      if (!Address)
        Address =
            B.CreatePtrAdd(sharedBase(B), B.getInt64(Variable->isDeclaration() ? End : Offset));
      Use.set(Address);
    }
    Variable->eraseFromParent();
  }
  return End;
}

// A GPU's address in shared memory is a 32-bit offset; ours is a whole pointer.
static void convertNarrowAddress(CastInst &Cast) {
  IRBuilder<> B(&Cast);
  Value *From = Cast.getOperand(0), *Result = nullptr;
  auto Word = [&](Value *Pointer) { return B.CreatePtrToInt(Pointer, B.getInt64Ty()); };
  auto IsIn = [](Type *T, unsigned Space) {
    return T->isPointerTy() && T->getPointerAddressSpace() == Space;
  };
  if (IsIn(Cast.getType(), Private))
    refuse("an integer that is cast to a pointer to private memory", &Cast);
  if (IsIn(Cast.getType(), Shared))
    Result = B.CreatePtrAdd(sharedBase(B), From);
  else if (IsIn(From->getType(), Shared))
    Result = B.CreateTrunc(B.CreateSub(Word(From), Word(sharedBase(B))), Cast.getType());
  if (Result) {
    Cast.replaceAllUsesWith(Result);
    Cast.eraseFromParent();
  }
}

// A work-group stays on one thread, so nothing that is only the group's needs to be atomic.
static void convertAtomic(Instruction &I) {
  LLVMContext &Context = I.getContext();
  SyncScope::ID Scope = getAtomicSyncScopeID(&I).value_or(SyncScope::System);
  bool InGroup = false;
  for (StringRef Name : {"singlethread", "wavefront", "workgroup"})
    InGroup |= Scope == Context.getOrInsertSyncScopeID(Name);
  Scope = InGroup && isa<FenceInst>(I) ? SyncScope::SingleThread : SyncScope::System;
  TypeSwitch<Instruction *>(&I)
      .Case<AtomicCmpXchgInst, AtomicRMWInst, FenceInst, LoadInst, StoreInst>(
          [&](auto *Atomic) { Atomic->setSyncScopeID(Scope); });
  if (auto *Update = dyn_cast<AtomicRMWInst>(&I);
      Update && Update->getPointerAddressSpace() == Shared)
    lowerAtomicRMWInst(Update);
}

// A GPU forgives a misaligned vector; the CPU's aligned moves do not.
static void forgetAlignment(Instruction &I) {
  const Align Harmless(8);
  if (auto *Load = dyn_cast<LoadInst>(&I))
    Load->setAlignment(std::min(Load->getAlign(), Harmless));
  if (auto *Store = dyn_cast<StoreInst>(&I))
    Store->setAlignment(std::min(Store->getAlign(), Harmless));
  if (auto *Fill = dyn_cast<MemIntrinsic>(&I))
    Fill->setDestAlignment(Align(1));
  if (auto *Copy = dyn_cast<MemTransferInst>(&I))
    Copy->setSourceAlignment(Align(1));
}

// A GPU's integer division gives some value where the CPU's would raise SIGFPE.
static void guardDivision(Instruction &I) {
  Value *Divisor = I.getOperand(1);
  if (isa<Constant>(Divisor))
    return;
  IRBuilder<> B(&I);
  Type *T = I.getType();
  Divisor = B.CreateFreeze(Divisor);
  Value *Traps = B.CreateIsNull(Divisor);
  if (I.getOpcode() == Instruction::SDiv || I.getOpcode() == Instruction::SRem) {
    Constant *Least = ConstantInt::get(T, APInt::getSignedMinValue(T->getScalarSizeInBits()));
    Traps = B.CreateOr(Traps, B.CreateAnd(B.CreateICmpEQ(I.getOperand(0), Least),
                                          B.CreateICmpEQ(Divisor, Constant::getAllOnesValue(T))));
  }
  I.setOperand(1, B.CreateSelect(Traps, ConstantInt::get(T, 1), Divisor));
}

// For a function or a call. Its memory effects were those on the GPU.
template <typename Holder> static void useCpuConventions(Holder &Site) {
  AttributeMask Drop;
  Drop.addAttribute(Attribute::Memory).addAttribute(Attribute::Convergent);
  for (Attribute Old : Site.getAttributes().getFnAttrs())
    if (Old.isStringAttribute())
      Drop.addAttribute(Old.getKindAsString());
  Site.removeFnAttrs(Drop);
  for (unsigned I = 0; I < Site.arg_size(); ++I)
    for (auto Kind : {Attribute::ByRef, Attribute::InReg, Attribute::Alignment})
      Site.removeParamAttr(I, Kind);
  Site.setCallingConv(CallingConv::C);
}

static void convertFunction(Function &F) {
  useCpuConventions(F);
  F.addFnAttr("frame-pointer", "non-leaf");
  F.setUWTableKind(UWTableKind::Default);
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (auto *Call = dyn_cast<CallInst>(&I); Call && !isa<IntrinsicInst>(Call))
      useCpuConventions(*Call);
    else if (isa<PtrToIntInst, IntToPtrInst>(I))
      convertNarrowAddress(cast<CastInst>(I));
    else if (I.isAtomic())
      convertAtomic(I);
    else if (I.isIntDivRem())
      guardDivision(I);
    else
      forgetAlignment(I);
  }
}

// The code generator calls these for long copies. libc's may be watched by a tool.
static void defineCopies(Module &M) {
  for (StringRef Name : {"memcpy", "memmove", "memset"}) {
    if (GlobalValue *Own = M.getNamedValue(Name))
      Own->setName(Name + ".device");
    M.appendModuleInlineAsm((Name + ": jmp *" + RuntimePrefix + Name + "@GOTPCREL(%rip)").str());
  }
}

namespace {

// Builds the structures of abi.h, all of whose fields are pointers or 64-bit numbers.
class Describer {
public:
  explicit Describer(Module &M) : M(M), B(M.getContext()) {}

  Constant *kernel(Function &Kernel, bool ItemsMeet) {
    const DataLayout &Layout = M.getDataLayout();
    auto *RunItem = Function::Create(FunctionType::get(B.getVoidTy(), B.getPtrTy(), false),
                                     GlobalValue::InternalLinkage, Kernel.getName() + ".item", M);
    B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", RunItem));
    SmallVector<Constant *> Arguments;
    SmallVector<Value *> Values;
    uint64_t End = 0;
    for (Argument &Parameter : Kernel.args()) {
      Type *InPlace = Parameter.getParamByRefType(), *T = InPlace ? InPlace : Parameter.getType();
      MaybeAlign Stated = InPlace ? Parameter.getParamAlign() : MaybeAlign();
      uint64_t Offset = alignTo(End, Layout.getValueOrABITypeAlignment(Stated, T));
      End = Offset + Layout.getTypeAllocSize(T);
      Arguments.push_back(record({number(Offset), number(End - Offset)}));
      Value *Address = B.CreatePtrAdd(RunItem->getArg(0), number(Offset));
      Values.push_back(InPlace ? B.CreateAddrSpaceCast(Address, Parameter.getType())
                               : B.CreateLoad(T, Address));
    }
    CallInst *Call = B.CreateCall(&Kernel, Values);
    for (Argument &Parameter : Kernel.args())
      for (auto Kind : {Attribute::ZExt, Attribute::SExt})
        if (Parameter.hasAttribute(Kind))
          Call->addParamAttr(Parameter.getArgNo(), Kind);
    B.CreateRetVoid();
    auto [SharedBytes, PrivateBytes] = memoryOf(Kernel);
    return record({text(Kernel.getName()), RunItem, table(Arguments), number(Arguments.size()),
                   number(End), number(SharedBytes), number(PrivateBytes),
                   number(maxGroupSize(Kernel)), number(ItemsMeet)});
  }

  Constant *variable(GlobalVariable &Variable) {
    return record({text(Variable.getName()), ConstantExpr::getPointerCast(&Variable, B.getPtrTy()),
                   number(sizeOf(Variable))});
  }

  void module(const Device &Target, uint64_t SharedBytes, ArrayRef<Constant *> Kernels,
              ArrayRef<Constant *> Variables) {
    GlobalVariable *Module = constant(
        record({number(CPU_ABI_VERSION), text(Target.Architecture), number(Target.WaveSize),
                number(Target.HasAvx2), number(SharedBytes), table(Kernels), number(Kernels.size()),
                table(Variables), number(Variables.size())}));
    Module->setName(CPU_MODULE_NAME);
    Module->setLinkage(GlobalValue::ExternalLinkage);
  }

private:
  static std::pair<uint64_t, uint64_t> memoryOf(Function &Kernel) {
    Reached Found;
    Found.insert(&Kernel);
    addReachable(Found);
    uint64_t SharedBytes = 0, PrivateBytes = 0;
    for (GlobalValue *Value : Found) {
      if (auto *Variable = dyn_cast<GlobalVariable>(Value))
        SharedBytes += Variable->getAddressSpace() == Shared ? sizeOf(*Variable) : 0;
      if (auto *F = dyn_cast<Function>(Value))
        for (Instruction &I : instructions(F))
          if (auto *Slot = dyn_cast<AllocaInst>(&I))
            PrivateBytes += Slot->getAllocationSize(F->getParent()->getDataLayout())
                                .value_or(TypeSize::getFixed(0));
    }
    enum { SharedLimit = 64 << 10 };
    if (SharedBytes > SharedLimit)
      refuse("a kernel with " + Twine(SharedBytes) + " bytes of shared memory (the limit is 65536)",
             &Kernel.getEntryBlock().back());
    return {SharedBytes, PrivateBytes};
  }

  static uint64_t maxGroupSize(const Function &Kernel) {
    StringRef Range = Kernel.getFnAttribute("amdgpu-flat-work-group-size").getValueAsString();
    uint64_t Most;
    return Range.split(',').second.getAsInteger(10, Most) ? 1024 : Most;
  }

  GlobalVariable *constant(Constant *Value) {
    return new GlobalVariable(M, Value->getType(), true, GlobalValue::PrivateLinkage, Value, "",
                              nullptr, GlobalValue::NotThreadLocal, Generic);
  }
  Constant *number(uint64_t Value) { return B.getInt64(Value); }
  Constant *text(StringRef Text) {
    return constant(ConstantDataArray::getString(M.getContext(), Text));
  }
  Constant *record(ArrayRef<Constant *> Fields) {
    return ConstantStruct::getAnon(M.getContext(), Fields);
  }
  Constant *table(ArrayRef<Constant *> Rows) { return constant(record(Rows)); }

  Module &M;
  IRBuilder<> B;
};

} // namespace

void retarget(Module &M, const Device &Target) {
  removeUnreachable(M);
  defineLibraryControls(M, Target);
  SmallVector<GlobalVariable *> Symbols;
  for (GlobalVariable &Variable : M.globals())
    if (isSymbol(Variable))
      Symbols.push_back(&Variable);
  lowerBuiltins(M, Target);
  DenseSet<const Function *> Meeting = orderMeetings(M);

  Describer Describe(M);
  SmallVector<Constant *> Kernels, Variables;
  for (Function &F : M)
    if (isKernel(F))
      Kernels.push_back(Describe.kernel(F, Meeting.contains(&F)));
  for (GlobalVariable *Variable : Symbols) {
    Variable->setConstant(false);
    Variable->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
    Variables.push_back(Describe.variable(*Variable));
  }

  for (Function &F : M)
    if (!F.isDeclaration())
      convertFunction(F);
  uint64_t SharedBytes = placeSharedVariables(M);
  for (GlobalValue &Value : M.global_values()) {
    if (auto *Object = dyn_cast<GlobalObject>(&Value))
      Object->setComdat(nullptr);
    if (!Value.isDeclaration() && !Value.hasLocalLinkage())
      Value.setLinkage(GlobalValue::InternalLinkage);
    Value.setVisibility(GlobalValue::DefaultVisibility);
    Value.setDSOLocal(!Value.isDeclaration());
  }
  defineCopies(M);
  Describe.module(Target, SharedBytes, Kernels, Variables);
}

} // namespace gpumemprof::cpu
