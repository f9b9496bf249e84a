// Gives a device module the CPU's conventions for memory and calls, and has it widened.
#include "Builtins.h"
#include "Describe.h"
#include "Nvptx.h"
#include "Reachable.h"
#include "ptx/Translate.h"
#include "widen/Polish.h"

#include "llvm/ADT/TypeSwitch.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;

namespace gpumemprof::cpu {

static bool isKernel(const Function &F) {
  return is_contained({CallingConv::AMDGPU_KERNEL, CallingConv::PTX_Kernel}, F.getCallingConv()) &&
         !F.isDeclaration();
}

// The host may look these up by name.
static bool isSymbol(const GlobalVariable &Variable) {
  return !Variable.isDeclaration() && !Variable.getName().starts_with("llvm.") &&
         Variable.getAddressSpace() != Shared &&
         (!Variable.hasLocalLinkage() || Variable.isExternallyInitialized());
}

static void keepOnlyReachable(Module &M, const Contents &Roots) {
  SmallVector<GlobalValue *> Values(Roots.Variables.begin(), Roots.Variables.end());
  for (const Kernel &K : Roots.Kernels)
    Values.push_back(M.getFunction(K.Name));
  GlobalSet Live = reachableFrom(Values);
  for (GlobalValue &Value : make_early_inc_range(M.global_values())) {
    if (Live.contains(&Value))
      continue;
    Value.replaceAllUsesWith(PoisonValue::get(Value.getType()));
    Value.eraseFromParent();
  }
}

// Calls go to the function itself, and not through an alias such as a constructor's.
static void resolveAliases(Module &M) {
  for (GlobalAlias &Alias : M.aliases())
    Alias.replaceAllUsesWith(Alias.getAliasee());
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

static Value *sharedBase(IRBuilder<> &B, Library &Lib) {
  return B.CreateAddrSpaceCast(Lib.call(B, BuiltinPrefix + "shared_base", {}), B.getPtrTy(Shared));
}

// Each variable gets its own offset in the running group's shared memory. Returns where they end.
static uint64_t placeSharedVariables(Module &M, Library &Lib) {
  enum { DynamicAlignment = 256 };
  const DataLayout &Layout = M.getDataLayout();
  SmallVector<std::pair<GlobalVariable *, uint64_t>> Offsets;
  uint64_t End = 0;
  for (GlobalVariable &Variable : M.globals()) {
    if (Variable.getAddressSpace() != Shared)
      continue;
    End = alignTo(End, Layout.getPreferredAlign(&Variable));
    Offsets.push_back({&Variable, End});
    End += Layout.getTypeAllocSize(Variable.getValueType());
  }
  End = alignTo(End, DynamicAlignment);
  for (auto [Variable, Offset] : Offsets) {
    DenseMap<Function *, Value *> Addresses;
    convertUsersOfConstantsToInstructions({Variable});
    for (Use &Use : make_early_inc_range(Variable->uses())) {
      if (!isa<Instruction>(Use.getUser()))
        refuse("the address of shared memory in the initialiser of a variable", nullptr);
      Function *F = cast<Instruction>(Use.getUser())->getFunction();
      IRBuilder<> B(&F->getEntryBlock(), F->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      Value *&Address = Addresses[F];
      if (!Address)
        Address = B.CreatePtrAdd(sharedBase(B, Lib),
                                 B.getInt64(Variable->isDeclaration() ? End : Offset));
      Use.set(Address);
    }
    Variable->eraseFromParent();
  }
  return End;
}

// A GPU's address in shared memory is a 32-bit offset; ours is a whole pointer.
static void convertNarrowAddress(CastInst &Cast, Library &Lib) {
  IRBuilder<> B(&Cast);
  Value *From = Cast.getOperand(0), *Result = nullptr;
  auto Word = [&](Value *Pointer) { return B.CreatePtrToInt(Pointer, B.getInt64Ty()); };
  auto IsIn = [](Type *T, unsigned Space) {
    return T->isPointerTy() && T->getPointerAddressSpace() == Space;
  };
  if (IsIn(Cast.getType(), Private))
    refuse("an integer that is cast to a pointer to private memory", &Cast);
  if (IsIn(Cast.getType(), Shared))
    Result = B.CreatePtrAdd(sharedBase(B, Lib), From);
  else if (IsIn(From->getType(), Shared))
    Result = B.CreateTrunc(B.CreateSub(Word(From), Word(sharedBase(B, Lib))), Cast.getType());
  if (Result) {
    Cast.replaceAllUsesWith(Result);
    Cast.eraseFromParent();
  }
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

// A work-group stays on one thread, so nothing that is only the group's needs to be atomic. This
// must follow widening, which would make all lanes load before any stores.
static void convertAtomic(Instruction &I) {
  LLVMContext &Context = I.getContext();
  SyncScope::ID Scope = getAtomicSyncScopeID(&I).value_or(SyncScope::System);
  bool InGroup = false;
  for (StringRef Name : {"singlethread", "wavefront", "workgroup", "block"})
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

static void forEachInstruction(Module &M, function_ref<void(Instruction &)> Convert) {
  for (Function &F : M)
    for (Instruction &I : make_early_inc_range(instructions(F)))
      Convert(I);
}

// The code generator calls these for long copies. libc's may be watched by a tool.
static void defineCopies(Module &M) {
  for (StringRef Name : {"memcpy", "memmove", "memset"}) {
    if (GlobalValue *Own = M.getNamedValue(Name))
      Own->setName(Name + ".device");
    M.appendModuleInlineAsm((Name + ": jmp *" + RuntimePrefix + Name + "@GOTPCREL(%rip)").str());
  }
}

static void hideDefinitions(Module &M) {
  for (GlobalValue &Value : M.global_values()) {
    if (auto *Object = dyn_cast<GlobalObject>(&Value))
      Object->setComdat(nullptr);
    if (!Value.isDeclaration() && !Value.hasLocalLinkage())
      Value.setLinkage(GlobalValue::InternalLinkage);
    Value.setVisibility(GlobalValue::DefaultVisibility);
    Value.setDSOLocal(!Value.isDeclaration());
  }
}

static Contents findContents(Module &M) {
  if (M.getNamedGlobal("llvm.global_ctors"))
    refuse("device variables with constructors", nullptr);
  Contents All;
  for (Function &F : make_early_inc_range(M))
    if (isKernel(F))
      All.Kernels.push_back(packArguments(F));
  for (GlobalVariable &Variable : M.globals()) {
    if (!isSymbol(Variable))
      continue;
    Variable.setConstant(false);
    Variable.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
    All.Variables.push_back(&Variable);
  }
  return All;
}

void retarget(Module &M, const Device &Target, const DataLayout &CpuLayout) {
  // A variable of the source has a value in each lane, which debug information cannot describe.
  stripNonLineTableDebugInfo(M);
  resolveAliases(M);
  if (Target.isNvidia())
    normaliseNvptx(M, Target);
  Contents All = findContents(M);
  // What no kernel reaches is no reason to refuse a program.
  keepOnlyReachable(M, All);
  defineLibraryControls(M, Target);
  M.setDataLayout(CpuLayout);

  Library Builtins(M, Target);
  lowerBuiltins(M, Target, Builtins);
  if (Target.isNvidia())
    translatePtx(M, Builtins);
  All.SharedBytes = placeSharedVariables(M, Builtins);
  forEachInstruction(M, [&](Instruction &I) {
    if (isa<PtrToIntInst, IntToPtrInst>(I))
      convertNarrowAddress(cast<CastInst>(I), Builtins);
  });
  Builtins.link();
  keepOnlyReachable(M, All);

  WideModule Wide = widen(M, Target);
  forEachInstruction(M, [](Instruction &I) {
    if (I.isAtomic())
      convertAtomic(I);
    else if (I.isIntDivRem())
      guardDivision(I);
    else
      forgetAlignment(I);
  });
  polish(Wide.WorthPolishing);
  hideDefinitions(M);
  defineCopies(M);
  describe(M, Target, All, Wide);
}

} // namespace gpumemprof::cpu
