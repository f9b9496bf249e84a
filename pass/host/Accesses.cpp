// Turns loads, stores, atomics, copies and masked accesses into a list of Access.
#include "host/Accesses.h"

#include "abi/host_counters.h"
#include "host/Objects.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace gpumemprof::host {
namespace {

constexpr uint64_t RangeWordBytes = 8, MaxInlineCopyBytes = 128, MaxInlineMoveBytes = 64;
constexpr uint64_t MinArenaBytes = 256;

// A masked access: lane I is at Addresses[I] if that is a vector, and else the I-th from there.
struct Lanes {
  Value *Addresses = nullptr, *Mask = nullptr;
  Type *Element = nullptr;
  unsigned Kinds = ABI_READ;
};

class Finder {
public:
  Finder(Function &F, const DominatorTree &Dominators, Precision Wanted)
      : Layout(F.getParent()->getDataLayout()), Known(F, Dominators), Wanted(Wanted) {}

  void visit(Instruction &I) {
    if (I.hasMetadata(LLVMContext::MD_nosanitize))
      return;
    if (auto *Load = dyn_cast<LoadInst>(&I))
      add(I, Load->getPointerOperand(), ABI_READ, Load->getType());
    else if (auto *Store = dyn_cast<StoreInst>(&I))
      add(I, Store->getPointerOperand(), ABI_WRITE, Store->getValueOperand()->getType());
    else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I))
      add(I, I.getOperand(0), ABI_READ | ABI_WRITE, I.getOperand(1)->getType());
    else if (auto *Copy = dyn_cast<MemIntrinsic>(&I))
      visitCopy(*Copy);
    else if (auto *Intrinsic = dyn_cast<IntrinsicInst>(&I))
      visitIntrinsic(*Intrinsic);
    else if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->getCalledFunction())
      keepAsCall(*Call);
  }

  SmallVector<Access> Found;

private:
  // The code generator expands these where it can; a checked one whose check is void even against
  // the attribute.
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
    Value *Object = Known.of(Address);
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
    New.Object = Wanted != Precision::Address && !New.Active ? Known.of(New.Address) : New.Address;
    Found.push_back(New);
  }

  void add(Instruction &At, Value *Address, unsigned Kinds, Type *Accessed) {
    add({&At, Address, Kinds, Layout.getTypeStoreSize(Accessed).getKnownMinValue()});
  }

  void visitCopy(MemIntrinsic &Copy) {
    auto *Transfer = dyn_cast<MemTransferInst>(&Copy);
    auto *Set = dyn_cast<MemSetInst>(&Copy);
    Value *To = Copy.getRawDest(), *From = Transfer ? Transfer->getRawSource() : nullptr;
    if ((!Transfer && !Set) || To->getType()->getPointerAddressSpace() ||
        (From && From->getType()->getPointerAddressSpace()) ||
        (!mayBeOnHeap(To) && !(From && mayBeOnHeap(From))))
      return;
    IRBuilder<> B(&Copy);
    bool IsMove = isa<MemMoveInst>(Copy);
    auto *Length = dyn_cast<ConstantInt>(Copy.getLength());
    uint64_t Bytes = Length ? Length->getZExtValue() : UINT64_MAX;
    if (Wanted == Precision::Call || Bytes > (IsMove ? MaxInlineMoveBytes : MaxInlineCopyBytes)) {
      Value *Second = From ? From : B.CreateZExt(Set->getValue(), B.getInt32Ty());
      const char *Name = IsMove ? "__gpu_memprof_memmove"
                         : From ? "__gpu_memprof_memcpy"
                                : "__gpu_memprof_memset";
      FunctionCallee Callee = Copy.getModule()->getOrInsertFunction(
          Name, B.getPtrTy(), B.getPtrTy(), Second->getType(), B.getInt64Ty());
      cast<Function>(Callee.getCallee())->addFnAttr(Attribute::NonLazyBind);
      CallInst *Call =
          B.CreateCall(Callee, {To, Second, B.CreateZExt(Copy.getLength(), B.getInt64Ty())});
      for (auto Kind :
           {Attribute::NoUnwind, Attribute::NoFree, Attribute::NoSync, Attribute::WillReturn})
        Call->addFnAttr(Kind);
    } else if (Bytes) {
      Instruction *At = emitShortCopy(B, Copy, Bytes);
      uint64_t Count = divideCeil(Bytes, RangeWordBytes);
      if (From)
        add({At, From, ABI_READ, Bytes, Count});
      add({At, To, ABI_WRITE, Bytes, Count});
    }
    Copy.eraseFromParent();
  }

  // In a form that never becomes a call to libc, which would count it a second time.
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

  // The operands' positions differ between LLVM's versions and x86's families; their types do not.
  static Value *findOperand(IntrinsicInst &Call, function_ref<bool(Type *)> Matches) {
    for (Value *Operand : reverse(Call.args()))
      if (Matches(Operand->getType()))
        return Operand;
    return nullptr;
  }

  static Value *signBits(IRBuilder<> &B, Value *Mask) {
    if (Mask->getType()->isIntOrIntVectorTy(1))
      return Mask;
    return B.CreateIsNeg(
        B.CreateBitCast(Mask, VectorType::getInteger(cast<VectorType>(Mask->getType()))));
  }

  static unsigned laneCount(Value *Vector) {
    return cast<FixedVectorType>(Vector->getType())->getNumElements();
  }

  // x86's own gathers are (old, base, indices, mask, scale), and its scatters
  // (base, mask, indices, values, scale).
  static Lanes x86GatherLanes(IRBuilder<> &B, IntrinsicInst &Call, bool Stores) {
    Value *Base = Call.getArgOperand(Stores ? 0 : 1), *Indices = Call.getArgOperand(2);
    Value *Mask = Call.getArgOperand(Stores ? 1 : 3), *Data = Call.getArgOperand(Stores ? 3 : 0);
    if (!Mask->getType()->isVectorTy())
      return {};
    auto First =
        to_vector(seq<int>(0, std::min({laneCount(Indices), laneCount(Mask), laneCount(Data)})));
    uint64_t Scale = cast<ConstantInt>(Call.getArgOperand(4))->getZExtValue();
    return {B.CreateGEP(B.getIntNTy(8 * Scale), Base, B.CreateShuffleVector(Indices, First)),
            B.CreateShuffleVector(signBits(B, Mask), First), Data->getType()->getScalarType()};
  }

  void visitIntrinsic(IntrinsicInst &Call) {
    StringRef Name = Call.getCalledFunction()->getName();
    IRBuilder<> B(&Call);
    bool Stores = Call.getType()->isVoidTy();
    Lanes Masked;
    if (Name.starts_with("llvm.masked.")) {
      Masked = {
          findOperand(Call, [](Type *T) { return T->isPtrOrPtrVectorTy(); }),
          findOperand(Call, [](Type *T) { return T->isVectorTy() && T->isIntOrIntVectorTy(1); }),
          (Stores ? Call.getArgOperand(0) : &Call)->getType()->getScalarType()};
      if (!Stores) // The last pointer operand may be the values that inactive lanes keep.
        Masked.Addresses = Call.getArgOperand(0);
      if (Name.contains("expandload") || Name.contains("compressstore"))
        Masked.Mask = firstLanes(B, Masked.Mask);
    } else if (!Name.consume_front("llvm.x86.")) {
      return;
    } else if (Name.contains(".maskload.") || Name.contains(".maskstore.")) {
      Masked = {Call.getArgOperand(0), signBits(B, Call.getArgOperand(1)),
                Call.getArgOperand(1)->getType()->getScalarType()};
    } else if (Name == "sse2.maskmov.dqu") {
      Masked = {Call.getArgOperand(2), signBits(B, Call.getArgOperand(1)), B.getInt8Ty()};
    } else if ((Name.contains(".gather") || Name.contains(".scatter")) && !Name.contains("pf.")) {
      Masked = x86GatherLanes(B, Call, Stores);
    } else if (Name.contains(".ldu.dq")) {
      add(Call, Call.getArgOperand(0), ABI_READ, Call.getType());
    }
    Masked.Kinds = Stores ? ABI_WRITE : ABI_READ;
    if (Masked.Mask && isa<FixedVectorType>(Masked.Mask->getType()))
      addLanes(B, Call, Masked);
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

  void addLanes(IRBuilder<> &B, Instruction &At, const Lanes &Masked) {
    bool IsGather = Masked.Addresses->getType()->isVectorTy();
    auto AddFrom = [&](Value *Lane, Value *Any, Value *Count) {
      Value *Address = IsGather ? B.CreateExtractElement(Masked.Addresses, Lane)
                                : B.CreateGEP(Masked.Element, Masked.Addresses, Lane);
      Address = B.CreateSelect(Any, Address, Constant::getNullValue(Address->getType()));
      add({&At, Address, Masked.Kinds, Layout.getTypeStoreSize(Masked.Element), 1, Count});
    };
    auto *Step = dyn_cast<GEPOperator>(Masked.Addresses);
    Value *Base = IsGather && Step ? Step->getPointerOperand() : Masked.Addresses;
    if (Base->getType()->isPointerTy() && !isa<ConstantPointerNull>(Base)) {
      if (!mayBeOnHeap(Base))
        return;
      // x86's gathers are used to reach any address from any base.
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
  Objects Known;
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
  // Another thread may be waiting for this to free the object. Older code signals with a volatile
  // global.
  auto *Store = dyn_cast<StoreInst>(&I);
  return (I.isAtomic() && !isa<LoadInst>(I)) ||
         (Store && Store->isVolatile() && isa<Constant>(Store->getPointerOperand()));
}

} // namespace gpumemprof::host
