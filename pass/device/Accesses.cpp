// Finds a device function's accesses to memory that may be a buffer, and their base pointers.
#include "device/Accesses.h"
#include "common/AmdAssembly.h"

#include "common/PlainAccess.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace gpumemprof::device {

// The same on amdgcn and nvptx.
enum AddressSpace { Generic = 0, Global = 1, ReadOnly = 4, BufferFatPointer = 7 };

// A copy up to this size is taken for one object, which lies in one buffer.
static constexpr uint64_t ShortRangeBytes = 256;

SmallVector<Access::Addend, 2> Access::addends() const {
  unsigned Width = Count > 1 ? 0 : std::min<unsigned>(Log2_64(Bytes), GPU_WIDTHS - 1);
  unsigned First = Kind * GPU_CELLS_PER_KIND;
  SmallVector<Addend, 2> Addends{{First + Width, Count}};
  if (uint64_t Extra = Bytes - (Count << Width))
    Addends.push_back({First + GPU_EXTRA_BYTES, Extra});
  return Addends;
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

static bool isStructArgument(const Value *V) {
  auto *Arg = dyn_cast<Argument>(V);
  return Arg && (Arg->hasByValAttr() || Arg->hasByRefAttr());
}

static bool isBufferSpace(const Value *Pointer) {
  unsigned Space = Pointer->getType()->getPointerAddressSpace();
  return Space == Generic || Space == Global;
}

static bool mayBeBuffer(const Value *Object) {
  return isBufferSpace(Object) && !isa<AllocaInst, GlobalValue, ConstantData>(Object) &&
         !isStructArgument(Object);
}

// The objects that a pointer may come from, if one of them may be a buffer.
static SmallVector<const Value *> objectsOf(const Value *Pointer) {
  SmallVector<const Value *> Objects;
  if (isBufferSpace(Pointer))
    getUnderlyingObjects(Pointer, Objects, nullptr, /*MaxLookup=*/0);
  return any_of(Objects, mayBeBuffer) ? Objects : SmallVector<const Value *>();
}

// Whether a value in a kernel is an argument, or a fixed member of one.
static bool comesFromLaunch(const Value *V) {
  if (auto *Member = dyn_cast<ExtractValueInst>(V))
    return comesFromLaunch(Member->getAggregateOperand());
  if (auto *Load = dyn_cast<LoadInst>(V)) {
    APInt Offset(Load->getDataLayout().getIndexTypeSizeInBits(Load->getPointerOperandType()), 0);
    auto *Struct = dyn_cast<Argument>(Load->getPointerOperand()->stripAndAccumulateConstantOffsets(
        Load->getDataLayout(), Offset, /*AllowNonInbounds=*/true));
    return Struct && isStructArgument(Struct) &&
           (Struct->onlyReadsMemory() || Struct->getType()->getPointerAddressSpace() == ReadOnly);
  }
  return isa<Argument>(V);
}

// Instructions that name global or generic memory, in AMD's assembly and in PTX.
static bool mentionsMemory(const InlineAsm &Asm) {
  static const Regex Global(
      "(global|flat|buffer|image)_(load|store|atomic)|\\.global|"
      "(^|[^a-z_.])(ld|ldu|st|atom|red|tex|suld|sust|multimem|wmma\\.(load|store))\\.");
  static const Regex Other("\\.(shared|param|local|const)");
  StringRef Text = Asm.getAsmString();
  return Global.match(Text) && (Text.contains("global") || !Other.match(Text));
}

static gpu_access_kind abiKind(PlainAccess::Operation Kind) {
  if (Kind == PlainAccess::AtomicUpdate)
    return GPU_ATOMIC;
  return Kind == PlainAccess::Read ? GPU_READ : GPU_WRITE;
}

namespace {

class Finder {
public:
  explicit Finder(Function &F) : Layout(F.getDataLayout()), InKernel(isKernel(F)) {}

  void visit(Instruction &I) {
    if (I.hasMetadata(LLVMContext::MD_nosanitize))
      return;
    if (std::optional<PlainAccess> Plain = asPlainAccess(I))
      addValue(I, Plain->Address, abiKind(Plain->Kind), Plain->ValueType);
    else if (auto *Call = dyn_cast<CallBase>(&I))
      visitCall(*Call);
  }

  FunctionAccesses Found;

private:
  void add(Access New) {
    SmallVector<const Value *> Objects = objectsOf(New.Address);
    if (Objects.empty() || (!New.Bytes && !New.Length))
      return;
    New.Object = getUnderlyingObject(New.Address, /*MaxLookup=*/0);
    New.HasKernelBase = InKernel && Objects.size() == 1 && comesFromLaunch(Objects[0]);
    if (New.HasKernelBase)
      New.Object = const_cast<Value *>(Objects[0]);
    Found.Counted.push_back(New);
  }

  void addValue(Instruction &At, Value *Address, gpu_access_kind Kind, Type *ValueType) {
    if (Address->getType()->getPointerAddressSpace() >= BufferFatPointer &&
        Layout.isNonIntegralPointerType(Address->getType()))
      Found.Opaque.push_back(&At);
    add({&At, Address, Kind, Layout.getTypeStoreSize(ValueType)});
  }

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
      if (std::optional<AssemblyAccess> Single = asSingleAccess(Call))
        add({&Call, Single->Address, Single->Stored ? GPU_WRITE : GPU_READ, Single->Bytes});
      else if (mentionsMemory(*Asm))
        Found.Opaque.push_back(&Call);
    } else {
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
    auto IsBuffer = [](const Value *V) {
      return V->getType()->isPointerTy() && !objectsOf(V).empty();
    };

    if (ID == Intrinsic::masked_load || ID == Intrinsic::masked_gather)
      addMasked(Call, GPU_READ);
    else if (ID == Intrinsic::masked_store || ID == Intrinsic::masked_scatter)
      addMasked(Call, GPU_WRITE);
    else if (Loads.match(Name))
      addValue(Call, Call.getArgOperand(0), GPU_READ, Call.getType());
    else if (Atomics.match(Name))
      addValue(Call, Call.getArgOperand(0), GPU_ATOMIC, Call.getArgOperand(1)->getType());
    else if (Descriptors.match(Name) ||
             (Targets.match(Name) && Call.mayReadOrWriteMemory() && any_of(Call.args(), IsBuffer)))
      Found.Opaque.push_back(&Call);
  }

  const DataLayout &Layout;
  bool InKernel;
};

} // namespace

FunctionAccesses findAccesses(Function &F) {
  Finder Search(F);
  for (Instruction &I : instructions(F))
    Search.visit(I);
  return std::move(Search.Found);
}

} // namespace gpumemprof::device
