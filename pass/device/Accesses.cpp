// Finds a device function's accesses to memory that may be a buffer, and their base pointers.
#include "device/Accesses.h"
#include "Compat.h"
#include "common/AmdAssembly.h"
#include "common/KernelArguments.h"
#include "common/PlainAccess.h"
#include "device/PtxAccesses.h"
#include "device/Variables.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace gpumemprof::device {

// A copy up to this size is taken for one object, which lies in one buffer.
static constexpr uint64_t ShortRangeBytes = 256;

static constexpr uint64_t MostBytesInSite = (1 << GPU_KEY_ACCESSES) - 1;

uint64_t Access::site() const {
  return uint64_t{Number} << GPU_KEY_NUMBER | uint64_t{Kind} << GPU_KEY_KIND |
         Count << GPU_KEY_ACCESSES | Bytes;
}

bool isKernel(const Function &F) {
  if (F.getCallingConv() == CallingConv::AMDGPU_KERNEL ||
      F.getCallingConv() == CallingConv::PTX_Kernel)
    return true;
  const NamedMDNode *Annotations = F.getParent()->getNamedMetadata("nvvm.annotations");
  return Annotations && any_of(Annotations->operands(), [&](const MDNode *Annotation) {
           return mdconst::dyn_extract_or_null<Function>(Annotation->getOperand(0)) == &F &&
                  Annotation->getOperand(1).equalsStr("kernel");
         });
}

bool endsWorkItem(const Instruction &I) {
  static const Regex Exit("(^|[^a-z_.])(exit|s_endpgm)");
  auto *Call = dyn_cast<CallBase>(&I);
  if (auto *Asm = Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr)
    return Exit.match(Asm->getAsmString());
  StringRef Name = Call ? Call->getCalledOperand()->getName() : "";
  return Name == "llvm.amdgcn.endpgm" || Name == "llvm.nvvm.exit";
}

static bool isStructArgument(const Value *V) {
  auto *Arg = dyn_cast<Argument>(V);
  return Arg && structTypeOf(*Arg);
}

static bool isBufferSpace(const Value *Pointer) {
  unsigned Space = Pointer->getType()->getPointerAddressSpace();
  return Space == Generic || Space == Global;
}

static bool mayBeBuffer(const Value *Object) {
  return isBufferSpace(Object) && !isa<AllocaInst, GlobalValue, ConstantData>(Object) &&
         !isStructArgument(Object);
}

// Constant memory also holds the kernel's arguments, so only variables count there.
static bool isCounted(const Value *Pointer, ArrayRef<const Value *> Objects) {
  return any_of(Objects, isSymbol) || (isBufferSpace(Pointer) && any_of(Objects, mayBeBuffer));
}

static std::optional<gpu_base> atOffset(std::optional<gpu_base> Whole, uint64_t Offset) {
  if (Whole)
    Whole->offset += Offset;
  return Whole;
}

static std::optional<gpu_base> findLoadInArguments(const LoadInst &Load) {
  const DataLayout &Layout = Load.getDataLayout();
  APInt Offset(Layout.getIndexTypeSizeInBits(Load.getPointerOperandType()), 0);
  auto *Struct = dyn_cast<Argument>(Load.getPointerOperand()->stripAndAccumulateConstantOffsets(
      Layout, Offset, /*AllowNonInbounds=*/true));
  if (!Struct || !structTypeOf(*Struct) ||
      !(Struct->onlyReadsMemory() || Struct->getType()->getPointerAddressSpace() == ReadOnly))
    return std::nullopt;
  if (Offset.isNegative() || Offset.getZExtValue() + Layout.getTypeStoreSize(Load.getType()) >
                                 Layout.getTypeAllocSize(structTypeOf(*Struct)))
    return std::nullopt;
  return gpu_base{Struct->getArgNo(), uint32_t(Offset.getZExtValue())};
}

std::optional<gpu_base> findInArguments(const Value *V) {
  if (auto *Parameter = dyn_cast<Argument>(V); Parameter && !structTypeOf(*Parameter))
    return gpu_base{Parameter->getArgNo(), 0};
  if (auto *Load = dyn_cast<LoadInst>(V))
    return findLoadInArguments(*Load);
  if (auto *Member = dyn_cast<ExtractValueInst>(V)) {
    IRBuilder<> B(V->getContext());
    SmallVector<Value *> Indices{B.getInt32(0)};
    for (unsigned Index : Member->indices())
      Indices.push_back(B.getInt32(Index));
    const Value *Whole = Member->getAggregateOperand();
    return atOffset(findInArguments(Whole),
                    Member->getDataLayout().getIndexedOffsetInType(Whole->getType(), Indices));
  }
  auto *Element = dyn_cast<ExtractElementInst>(V);
  auto *Index = Element ? dyn_cast<ConstantInt>(Element->getIndexOperand()) : nullptr;
  if (!Index || V->getType()->isIntegerTy(1))
    return std::nullopt;
  return atOffset(findInArguments(Element->getVectorOperand()),
                  Index->getZExtValue() * Element->getDataLayout().getTypeAllocSize(V->getType()));
}

// Whether AMD's assembly names global or generic memory.
static bool mentionsMemory(const InlineAsm &Asm) {
  static const Regex Global("(global|flat|buffer|image)_(load|store|atomic)");
  return Global.match(Asm.getAsmString());
}

static gpu_access_kind abiKind(PlainAccess::Operation Kind) {
  if (Kind == PlainAccess::AtomicUpdate)
    return GPU_ATOMIC;
  return Kind == PlainAccess::Read ? GPU_READ : GPU_WRITE;
}

namespace {

class Finder {
public:
  Finder(Function &F, bool WithShared, bool MayAddInstructions)
      : Layout(F.getDataLayout()), InKernel(isKernel(F)), WithShared(WithShared),
        MayAddInstructions(MayAddInstructions) {
    for (Instruction &I : instructions(F))
      visit(I);
  }

  FunctionAccesses Found;

private:
  void visit(Instruction &I) {
    if (I.hasMetadata(LLVMContext::MD_nosanitize))
      return;
    if (std::optional<PlainAccess> Plain = asPlainAccess(I))
      addValue(I, Plain->Address, abiKind(Plain->Kind), Plain->ValueType);
    else if (auto *Call = dyn_cast<CallBase>(&I))
      visitCall(*Call);
  }

  void add(Access New) {
    SmallVector<const Value *> Objects;
    getUnderlyingObjects(New.Address, Objects, nullptr, /*MaxLookup=*/0);
    if (WithShared && New.Kind != GPU_OPAQUE && all_of(Objects, isSharedVariable))
      for (const Value *Object : Objects)
        New.SharedVariables.push_back(cast<GlobalVariable>(Object));
    if ((New.SharedVariables.empty() && !isCounted(New.Address, Objects)) ||
        (!New.Bytes && !New.Length))
      return;
    New.Object = getUnderlyingObject(New.Address, /*MaxLookup=*/0);
    New.IsTraced = InKernel && Objects.size() == 1 &&
                   (findInArguments(Objects[0]) || isSymbol(Objects[0])) && !New.Length &&
                   !New.Active;
    if (MayAddInstructions && New.Address->getType()->getPointerAddressSpace() == ReadOnly) {
      IRBuilder<> B(New.At);
      New.Address = B.CreateAddrSpaceCast(New.Address, B.getPtrTy(Generic));
    }
    if (New.IsTraced)
      New.Object = const_cast<Value *>(Objects[0]);
    Found.Counted.push_back(New);
  }

  void addValue(Instruction &At, Value *Address, gpu_access_kind Kind, Type *ValueType) {
    if (Address->getType()->getPointerAddressSpace() >= BufferFatPointer &&
        Layout.isNonIntegralPointerType(Address->getType()))
      Found.Opaque.push_back(&At);
    uint64_t Bytes = Layout.getTypeStoreSize(ValueType);
    if (Bytes <= MostBytesInSite)
      add({&At, Address, Kind, Bytes});
    else
      addOpaque(At, Address);
  }

  // It is taken to stay in the buffer that the address is in.
  void addOpaque(Instruction &At, Value *Address) { add({&At, Address, GPU_OPAQUE, 1}); }

  void addRange(Instruction &At, Value *Address, gpu_access_kind Kind, Value *Length) {
    auto *Fixed = dyn_cast<ConstantInt>(Length);
    if (!Fixed || Fixed->getZExtValue() > ShortRangeBytes)
      return add({&At, Address, Kind, 0, 0, Length});
    uint64_t Bytes = Fixed->getZExtValue();
    add({&At, Address, Kind, Bytes, divideCeil(Bytes, uint64_t{GPU_RANGE_STEP_BYTES})});
  }

  void addMasked(IntrinsicInst &Call, gpu_access_kind Kind) {
    bool IsRead = Kind == GPU_READ;
    Value *Pointer = Call.getArgOperand(IsRead ? 0 : 1);
    Value *Mask = Call.getArgOperand(Call.arg_size() - (IsRead ? 2 : 1));
    auto *Vector = cast<FixedVectorType>(IsRead ? Call.getType() : Call.getOperand(0)->getType());
    Type *Element = Vector->getElementType();
    if (!MayAddInstructions)
      return Found.Opaque.push_back(&Call);
    IRBuilder<> B(&Call);
    for (unsigned I = 0; I < Vector->getNumElements(); ++I) {
      Value *Address = Pointer->getType()->isVectorTy() ? B.CreateExtractElement(Pointer, I)
                                                        : B.CreateConstGEP1_32(Element, Pointer, I);
      add({&Call, Address, Kind, Layout.getTypeStoreSize(Element), 1, nullptr,
           B.CreateExtractElement(Mask, I)});
    }
  }

  void visitCall(CallBase &Call) {
    if (auto *Range = dyn_cast<MemIntrinsic>(&Call)) {
      if (auto *Copy = dyn_cast<MemTransferInst>(Range))
        addRange(Call, Copy->getRawSource(), GPU_READ, Range->getLength());
      addRange(Call, Range->getRawDest(), GPU_WRITE, Range->getLength());
    } else if (auto *Intrinsic = dyn_cast<IntrinsicInst>(&Call)) {
      visitIntrinsic(*Intrinsic);
    } else if (auto *Asm = dyn_cast<InlineAsm>(Call.getCalledOperand())) {
      if (tripleOf(*Call.getModule()).isNVPTX())
        visitPtx(Call);
      else
        visitAmdAssembly(Call, *Asm);
    } else {
      if (!isa<Function>(Call.getCalledOperand()->stripPointerCastsAndAliases()))
        Found.Opaque.push_back(&Call);
      // The caller makes the copy of a struct that is passed by value.
      for (unsigned I = 0; I < Call.arg_size(); ++I)
        if (Call.isByValArgument(I))
          addRange(Call, Call.getArgOperand(I), GPU_READ,
                   IRBuilder<>(&Call).getInt64(Layout.getTypeAllocSize(Call.getParamByValType(I))));
    }
  }

  void visitIntrinsic(IntrinsicInst &Call) {
    static const Regex Loads("^llvm\\.nvvm\\.ld[gu]\\.global\\.");
    static const Regex Atomics("^llvm\\.(nvvm|amdgcn\\.(global|flat))\\.atomic\\.");
    static const Regex Descriptors("^llvm\\.(amdgcn\\..*(buffer\\.(load|store|atomic)|image\\.)|"
                                   "nvvm\\.(tex|tld4|suld|sust)\\.)");
    static const Regex Targets("^llvm\\.(amdgcn|nvvm|masked)\\.");
    StringRef Name = Call.getCalledFunction()->getName();
    Intrinsic::ID ID = Call.getIntrinsicID();

    if (ID == Intrinsic::masked_load || ID == Intrinsic::masked_gather)
      addMasked(Call, GPU_READ);
    else if (ID == Intrinsic::masked_store || ID == Intrinsic::masked_scatter)
      addMasked(Call, GPU_WRITE);
    else if (Loads.match(Name))
      addValue(Call, Call.getArgOperand(0), GPU_READ, Call.getType());
    else if (Atomics.match(Name))
      addValue(Call, Call.getArgOperand(0), GPU_ATOMIC, Call.getArgOperand(1)->getType());
    else if (Descriptors.match(Name))
      Found.Opaque.push_back(&Call);
    else if (Targets.match(Name) && Call.mayReadOrWriteMemory())
      addOpaqueOperands(Call);
  }

  void addOpaqueOperands(CallBase &Call) {
    for (Value *Operand : Call.args())
      if (Operand->getType()->isPointerTy())
        addOpaque(Call, Operand);
  }

  void visitPtx(CallBase &Call) {
    if (!MayAddInstructions) {
      if (ptxHasAccesses(Call))
        Found.Opaque.push_back(&Call);
      return;
    }
    for (const PtxAccess &Each : findPtxAccesses(Call)) {
      IRBuilder<> B(&Call);
      if (!Each.Address)
        Found.Opaque.push_back(&Call);
      else if (Each.Kind == GPU_OPAQUE)
        addOpaque(Call, Each.Address);
      else if (!Each.Length)
        add({&Call, Each.Address, Each.Kind, Each.Bytes, 1, nullptr, Each.Active});
      else
        addRange(Call, Each.Address, Each.Kind,
                 Each.Active ? B.CreateSelect(Each.Active, Each.Length, B.getInt32(0))
                             : Each.Length);
    }
  }

  // One instruction reaches only what its operands point to. Several may follow pointers.
  void visitAmdAssembly(CallBase &Call, const InlineAsm &Asm) {
    static const Regex OneThroughOperand("^[^;\n]*(flat_|global_)[^;\n]*;?$");
    auto IsPointer = [](const Value *V) { return V->getType()->isPointerTy(); };
    auto IsWideInteger = [](const Value *V) { return V->getType()->isIntegerTy(64); };
    if (std::optional<AssemblyAccess> Single = asSingleAccess(Call))
      add({&Call, Single->Address, Single->Stored ? GPU_WRITE : GPU_READ, Single->Bytes});
    else if (!mentionsMemory(Asm))
      return;
    else if (OneThroughOperand.match(StringRef(Asm.getAsmString()).trim()) &&
             any_of(Call.args(), IsPointer) && none_of(Call.args(), IsWideInteger))
      addOpaqueOperands(Call);
    else
      Found.Opaque.push_back(&Call);
  }

  const DataLayout &Layout;
  bool InKernel, WithShared, MayAddInstructions;
};

} // namespace

bool hasAccesses(Function &F, bool WithShared) {
  return !Finder(F, WithShared, /*MayAddInstructions=*/false).Found.empty();
}

FunctionAccesses findAccesses(Function &F, bool WithShared) {
  return Finder(F, WithShared, /*MayAddInstructions=*/true).Found;
}

} // namespace gpumemprof::device
