// Turns loads, stores, atomics, copies and masked accesses into a list of Access.
#include "host/Accesses.h"

#include "abi/host_counters.h"
#include "common/Location.h"
#include "common/PlainAccess.h"
#include "host/Objects.h"
#include "host/X86.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace gpumemprof::host {
namespace {

constexpr uint64_t RangeWordBytes = 8, MaxInlineCopyBytes = 128, MaxInlineMoveBytes = 64;
// A pool is not expected to carve up a stack or global object smaller than this.
constexpr uint64_t MinArenaBytes = 256;

unsigned abiKinds(PlainAccess::Operation Kind) {
  if (Kind == PlainAccess::AtomicUpdate)
    return ABI_READ | ABI_WRITE;
  return Kind == PlainAccess::Read ? ABI_READ : ABI_WRITE;
}

class Finder {
public:
  Finder(Function &F, const DominatorTree &Dominators, Precision Wanted)
      : Layout(F.getParent()->getDataLayout()), Tracer(F, Dominators), Wanted(Wanted) {}

  void visit(Instruction &I) {
    if (I.hasMetadata(LLVMContext::MD_nosanitize))
      return;
    if (std::optional<PlainAccess> Plain = asPlainAccess(I))
      add(I, Plain->Address, abiKinds(Plain->Kind), Plain->ValueType);
    else if (auto *Copy = dyn_cast<MemIntrinsic>(&I))
      visitCopy(*Copy);
    else if (auto *Intrinsic = dyn_cast<IntrinsicInst>(&I))
      visitIntrinsic(*Intrinsic);
    else if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->getCalledFunction())
      keepAsCall(*Call);
  }

  SmallVector<Access> Found;

private:
  // The code generator would expand these calls inline, where the runtime cannot count them. It
  // does so for __mem*_chk with an unknown size (-1) even if marked nobuiltin, so that gets a huge
  // size.
  static void keepAsCall(CallInst &Call) {
    StringRef Name = Call.getCalledFunction()->getName();
    if (is_contained({"memcmp", "bcmp", "mempcpy"}, Name))
      Call.addFnAttr(Attribute::NoBuiltin);
    if (!Name.starts_with("__mem") || !Name.ends_with("_chk") || Call.arg_size() != 4)
      return;
    if (auto *Room = dyn_cast<ConstantInt>(Call.getArgOperand(3)); Room && Room->isMinusOne())
      Call.setArgOperand(3, ConstantInt::get(Room->getType(), INT64_MAX));
  }

  bool mayBeOnHeap(Value *Address) const {
    if (Address->getType()->getPointerAddressSpace() != 0 || Address->isSwiftError())
      return false;
    Value *Object = Tracer.of(Address);
    if (auto *Local = dyn_cast<AllocaInst>(Object)) {
      std::optional<TypeSize> Bytes = Local->getAllocationSize(Layout);
      return Wanted != Precision::Object && (!Bytes || Bytes->getFixedValue() >= MinArenaBytes);
    }
    if (auto *Global = dyn_cast<GlobalVariable>(Object))
      return Wanted != Precision::Object && !Global->isConstant() && !Global->isThreadLocal() &&
             (!Global->getValueType()->isSized() ||
              Layout.getTypeAllocSize(Global->getValueType()) >= MinArenaBytes);
    if (auto *Call = dyn_cast<IntrinsicInst>(Object))
      return Call->getIntrinsicID() != Intrinsic::threadlocal_address;
    auto *Parameter = dyn_cast<Argument>(Object);
    return !isa<GlobalValue, ConstantPointerNull, UndefValue>(Object) &&
           !(Parameter && Parameter->hasByValAttr());
  }

  void add(Access New) {
    if (!mayBeOnHeap(New.Address))
      return;
    New.Object = Wanted != Precision::Address && !New.Active ? Tracer.of(New.Address) : New.Address;
    Found.push_back(New);
  }

  void add(Instruction &At, Value *Address, unsigned Kinds, Type *Accessed) {
    add({&At, Address, Kinds, Layout.getTypeStoreSize(Accessed).getKnownMinValue()});
  }

  // The runtime's version does the copy and counts it.
  static void emitRuntimeCopy(IRBuilder<> &B, MemIntrinsic &Copy) {
    StringRef Name = "__gpu_memprof_memset";
    Value *Source = nullptr;
    if (auto *Transfer = dyn_cast<MemTransferInst>(&Copy)) {
      Name = isa<MemMoveInst>(Copy) ? "__gpu_memprof_memmove" : "__gpu_memprof_memcpy";
      Source = Transfer->getRawSource();
    } else {
      Source = B.CreateZExt(cast<MemSetInst>(Copy).getValue(), B.getInt32Ty());
    }
    FunctionCallee Callee = Copy.getModule()->getOrInsertFunction(
        Name, B.getPtrTy(), B.getPtrTy(), Source->getType(), B.getInt64Ty());
    cast<Function>(Callee.getCallee())->addFnAttr(Attribute::NonLazyBind);
    CallInst *Call = B.CreateCall(
        Callee, {Copy.getRawDest(), Source, B.CreateZExt(Copy.getLength(), B.getInt64Ty())});
    for (auto Kind : {Attribute::NoUnwind, Attribute::NoFree, Attribute::NoSync,
                      Attribute::WillReturn, Attribute::NoMerge})
      Call->addFnAttr(Kind);
  }

  void visitCopy(MemIntrinsic &Copy) {
    if (!isa<MemTransferInst, MemSetInst>(Copy))
      return;
    auto *Transfer = dyn_cast<MemTransferInst>(&Copy);
    Value *To = Copy.getRawDest(), *From = Transfer ? Transfer->getRawSource() : nullptr;
    if (Copy.getDestAddressSpace() != 0 || (Transfer && Transfer->getSourceAddressSpace() != 0))
      return;
    if (!mayBeOnHeap(To) && !(From && mayBeOnHeap(From)))
      return;
    IRBuilder<> B(&Copy);
    B.SetCurrentDebugLocation(locationFor(Copy));
    auto *Length = dyn_cast<ConstantInt>(Copy.getLength());
    uint64_t Bytes = Length ? Length->getZExtValue() : UINT64_MAX;
    uint64_t MaxInlineBytes = isa<MemMoveInst>(Copy) ? MaxInlineMoveBytes : MaxInlineCopyBytes;
    if (Wanted == Precision::Call || Bytes > MaxInlineBytes) {
      emitRuntimeCopy(B, Copy);
    } else if (Bytes) {
      Instruction *At = emitShortCopy(B, Copy, Bytes);
      uint64_t Count = divideCeil(Bytes, RangeWordBytes);
      if (From)
        add({At, From, ABI_READ, Bytes, Count});
      add({At, To, ABI_WRITE, Bytes, Count});
    }
    Copy.eraseFromParent();
  }

  // Emits the copy in a form that never becomes a call to libc, where it would be counted again.
  static Instruction *emitShortCopy(IRBuilder<> &B, MemIntrinsic &Copy, uint64_t Bytes) {
    Value *To = Copy.getRawDest();
    if (auto *Set = dyn_cast<MemSetInst>(&Copy))
      return B.CreateMemSetInline(To, Set->getDestAlign(), Set->getValue(), Set->getLength(),
                                  Set->isVolatile());
    auto &Transfer = cast<MemTransferInst>(Copy);
    if (!isa<MemMoveInst>(Copy))
      return B.CreateMemCpyInline(To, Transfer.getDestAlign(), Transfer.getRawSource(),
                                  Transfer.getSourceAlign(), Copy.getLength(), Copy.isVolatile());
    Value *All = B.CreateAlignedLoad(FixedVectorType::get(B.getInt8Ty(), Bytes),
                                     Transfer.getRawSource(), Align(1), Copy.isVolatile());
    return B.CreateAlignedStore(All, To, Align(1), Copy.isVolatile());
  }

  // The last operand of a matching type. Operands' positions differ between LLVM's versions.
  static Value *findOperand(IntrinsicInst &Call, function_ref<bool(Type *)> Matches) {
    for (Value *Operand : reverse(Call.args()))
      if (Matches(Operand->getType()))
        return Operand;
    return nullptr;
  }

  // The lanes of one of the llvm.masked.* intrinsics.
  static std::optional<MaskedAccess> asGenericMaskedAccess(IRBuilder<> &B, IntrinsicInst &Call) {
    StringRef Name = Call.getCalledFunction()->getName();
    if (!Name.starts_with("llvm.masked."))
      return std::nullopt;
    Value *Mask =
        findOperand(Call, [](Type *T) { return T->isVectorTy() && T->isIntOrIntVectorTy(1); });
    if (!Mask || !isa<FixedVectorType>(Mask->getType()))
      return std::nullopt;
    if (Name.contains("expandload") || Name.contains("compressstore"))
      Mask = firstLanes(B, Mask);
    if (!Call.getType()->isVoidTy())
      return MaskedAccess{Call.getArgOperand(0), Mask, Call.getType()->getScalarType()};
    return MaskedAccess{findOperand(Call, [](Type *T) { return T->isPtrOrPtrVectorTy(); }), Mask,
                        Call.getArgOperand(0)->getType()->getScalarType()};
  }

  void visitIntrinsic(IntrinsicInst &Call) {
    IRBuilder<> B(&Call);
    if (x86::isUnalignedLoad(Call))
      add(Call, Call.getArgOperand(0), ABI_READ, Call.getType());
    else if (std::optional<MaskedAccess> Generic = asGenericMaskedAccess(B, Call))
      addLanes(B, Call, *Generic);
    else if (std::optional<MaskedAccess> Native = x86::asMaskedAccess(B, Call))
      addLanes(B, Call, *Native);
  }

  static Value *asBits(IRBuilder<> &B, Value *Mask) {
    return B.CreateBitCast(Mask, B.getIntNTy(laneCount(Mask)));
  }

  static Value *activeCount(IRBuilder<> &B, Value *Mask) {
    return B.CreateZExtOrTrunc(B.CreateUnaryIntrinsic(Intrinsic::ctpop, asBits(B, Mask)),
                               B.getInt64Ty());
  }

  // As many lanes as `Mask` has active, but packed at the start.
  static Value *firstLanes(IRBuilder<> &B, Value *Mask) {
    unsigned Count = laneCount(Mask);
    return B.CreateICmpULT(B.CreateStepVector(FixedVectorType::get(B.getInt64Ty(), Count)),
                           B.CreateVectorSplat(Count, activeCount(B, Mask)));
  }

  void addLanes(IRBuilder<> &B, Instruction &At, const MaskedAccess &Masked) {
    unsigned Kinds = At.getType()->isVoidTy() ? ABI_WRITE : ABI_READ;
    bool IsGather = Masked.Addresses->getType()->isVectorTy();
    auto AddFrom = [&](Value *Lane, Value *Any, Value *Count) {
      Value *Address = IsGather ? B.CreateExtractElement(Masked.Addresses, Lane)
                                : B.CreateGEP(Masked.Element, Masked.Addresses, Lane);
      Address = B.CreateSelect(Any, Address, Constant::getNullValue(Address->getType()));
      add({&At, Address, Kinds, Layout.getTypeStoreSize(Masked.Element), 1, Count});
    };
    auto *Step = dyn_cast<GEPOperator>(Masked.Addresses);
    Value *Base = IsGather && Step ? Step->getPointerOperand() : Masked.Addresses;
    if (Base->getType()->isPointerTy() && !isa<ConstantPointerNull>(Base)) {
      if (!mayBeOnHeap(Base))
        return;
      // One add serves all lanes if they stay in one object. x86's gathers need not: they are also
      // used to reach any address from any base.
      if (Wanted == Precision::Object && (!IsGather || (Step && Step->isInBounds()))) {
        Value *Bits = asBits(B, Masked.Mask);
        Value *First = B.CreateBinaryIntrinsic(Intrinsic::cttz, Bits, B.getFalse());
        AddFrom(B.CreateZExtOrTrunc(First, B.getInt64Ty()), B.CreateIsNotNull(Bits),
                activeCount(B, Masked.Mask));
        return;
      }
    }
    for (uint64_t Lane = 0; Lane < laneCount(Masked.Mask); ++Lane) {
      Value *Active = B.CreateExtractElement(Masked.Mask, Lane);
      AddFrom(B.getInt64(Lane), Active, B.CreateZExt(Active, B.getInt64Ty()));
    }
  }

  const DataLayout &Layout;
  ObjectTracer Tracer;
  Precision Wanted;
};

bool isOnlyComment(StringRef Assembly) {
  Assembly = Assembly.trim();
  return Assembly.empty() || (Assembly.starts_with("#") && !Assembly.contains('\n'));
}

} // namespace

SmallVector<Access> findAccesses(Function &F, const DominatorTree &Dominators, Precision Wanted) {
  Finder Accesses(F, Dominators, Wanted);
  for (BasicBlock &Block : F)
    if (Dominators.isReachableFromEntry(&Block))
      for (Instruction &I : make_early_inc_range(Block))
        Accesses.visit(I);
  return std::move(Accesses.Found);
}

bool isBarrier(const Instruction &I) {
  if (auto *Call = dyn_cast<CallBase>(&I)) {
    if (auto *Assembly = dyn_cast<InlineAsm>(Call->getCalledOperand()))
      return !isOnlyComment(Assembly->getAsmString()) && Call->mayHaveSideEffects();
    if (!Call->willReturn() || !Call->doesNotThrow())
      return !isa<IntrinsicInst>(Call) || Call->doesNotReturn() || !Call->doesNotThrow();
    return !isa<IntrinsicInst>(Call) && !Call->onlyReadsMemory() &&
           !(Call->hasFnAttr(Attribute::NoFree) && Call->hasFnAttr(Attribute::NoSync));
  }
  // Another thread may be waiting for an atomic write before it frees the object. Older code
  // signals with a store to a volatile global instead.
  auto *Store = dyn_cast<StoreInst>(&I);
  return (I.isAtomic() && !isa<LoadInst>(I)) ||
         (Store && Store->isVolatile() && isa<Constant>(Store->getPointerOperand()));
}

} // namespace gpumemprof::host
