// PTX's instructions on memory. Caches make no difference here, and a copy has ended when it returns.
#include "ptx/Operation.h"
#include "widen/Primitives.h"

using namespace llvm;

namespace gpumemprof::cpu {

using ptx::Operand;

static bool takeShared(Operation &Op) {
  return !Op.takeOneOf({"shared", "shared::cta", "shared::cluster"}).empty();
}

// Addresses in all spaces but the shared one are the CPU's own.
static bool takeSpace(Operation &Op) {
  return Op.takeOneOf({"global", "local", "const"}).empty() && takeShared(Op);
}

static void takeCacheHints(Operation &Op) {
  erase_if(Op.Modifiers,
           [](StringRef Name) { return Name.starts_with("L1") || Name.starts_with("L2"); });
}

// Returns whether it asks for any.
static bool takeOrdering(Operation &Op) {
  Op.takeOneOf({"cta", "cluster", "gpu", "sys"});
  return !Op.takeOneOf({"relaxed", "acquire", "release", "acq_rel", "volatile"}).empty();
}

static Value *sharedAt(Operation &Op, Value *Offset) {
  IRBuilder<> &B = Op.B;
  Value *Base = B.CreateAddrSpaceCast(Op.callLibrary("shared_base"), B.getPtrTy(Shared));
  return B.CreatePtrAdd(Base, reinterpret(B, Offset, B.getInt32Ty()));
}

static Value *addressOf(Operation &Op, unsigned Index, bool IsShared) {
  IRBuilder<> &B = Op.B;
  const Operand &Place = Op.operand(Index);
  Op.require(Place.Kind == Operand::Address);
  Value *Address = Op.Regs.readAsItIs(Place.Parts.front());
  Op.require(Address);
  if (!Address->getType()->isPointerTy())
    Address = IsShared ? sharedAt(Op, Address) : reinterpret(B, Address, B.getPtrTy());
  for (const Operand &Offset : drop_begin(Place.Parts))
    Address = B.CreatePtrAdd(Address, Op.read(Offset, B.getInt32Ty()));
  return Address;
}

// The registers of a vector, or the one register.
static ArrayRef<Operand> takeParts(Operation &Op, unsigned Index) {
  const Operand &Whole = Op.operand(Index);
  Op.takeOneOf({"v2", "v4", "v8"});
  return Whole.Kind == Operand::Vector ? ArrayRef(Whole.Parts) : ArrayRef(Whole);
}

namespace {

struct Access {
  PtxType T;
  ArrayRef<Operand> Parts;
  Value *Address;
  bool IsOrdered; // Others may be using the same memory, so a vector must move in one piece.

  Type *whole() const {
    unsigned Bits = Parts.size() * T.bits();
    LLVMContext &Context = Address->getContext();
    if (Bits > 64)
      return FixedVectorType::get(Type::getInt32Ty(Context), Bits / 32);
    return IntegerType::get(Context, Bits);
  }
  Type *vector() const { return FixedVectorType::get(T.whole(), Parts.size()); }
  Value *addressOf(IRBuilder<> &B, size_t Part) const {
    return B.CreatePtrAdd(Address, B.getInt64(Part * T.bits() / 8));
  }
};

} // namespace

static Access takeAccess(Operation &Op, unsigned ValueIndex, unsigned AddressIndex) {
  takeCacheHints(Op);
  bool IsOrdered = takeOrdering(Op);
  IsOrdered |= !Op.takeOneOf({"cg", "cv", "wt"}).empty();
  Op.takeOneOf({"ca", "cs", "lu", "wb"});
  Op.takeOneOf({"nc", "weak", "mmio"});
  return {Op.takeType(), takeParts(Op, ValueIndex), addressOf(Op, AddressIndex, takeSpace(Op)),
          IsOrdered};
}

// The CPU keeps the order of loads and of stores. This stops the compiler from changing it.
static void keepOrder(IRBuilder<> &B) {
  B.CreateFence(AtomicOrdering::SequentiallyConsistent, SyncScope::SingleThread);
}

static void emitLoad(Operation &Op) {
  IRBuilder<> &B = Op.B;
  Access A = takeAccess(Op, 0, 1);
  Value *Whole = nullptr;
  if (A.IsOrdered) {
    Whole = B.CreateAlignedLoad(A.whole(), A.Address, Align(1), /*isVolatile=*/true);
    Whole = B.CreateBitCast(Whole, A.vector());
    keepOrder(B);
  }
  for (auto [Index, Part] : enumerate(A.Parts))
    Op.write(Part,
             Whole ? B.CreateExtractElement(Whole, Index)
                   : B.CreateAlignedLoad(A.T.whole(), A.addressOf(B, Index), Align(1)),
             A.T.IsSigned);
}

static void emitStore(Operation &Op) {
  IRBuilder<> &B = Op.B;
  Access A = takeAccess(Op, 1, 0);
  if (!A.IsOrdered) {
    for (auto [Index, Part] : enumerate(A.Parts))
      B.CreateAlignedStore(Op.read(Part, A.T.whole()), A.addressOf(B, Index), Align(1));
    return;
  }
  Value *Whole = PoisonValue::get(A.vector());
  for (auto [Index, Part] : enumerate(A.Parts))
    Whole = B.CreateInsertElement(Whole, Op.read(Part, A.T.whole()), Index);
  keepOrder(B);
  B.CreateAlignedStore(B.CreateBitCast(Whole, A.whole()), A.Address, Align(1), /*isVolatile=*/true);
}

static AtomicRMWInst::BinOp takeUpdate(Operation &Op, PtxType T) {
  using A = AtomicRMWInst;
  static constexpr struct {
    StringLiteral Name;
    A::BinOp Unsigned, Signed, Float;
  } Updates[] = {{"add", A::Add, A::Add, A::FAdd},
                 {"min", A::UMin, A::Min, A::FMin},
                 {"max", A::UMax, A::Max, A::FMax},
                 {"exch", A::Xchg, A::Xchg, A::Xchg},
                 {"and", A::And, A::And, A::BAD_BINOP},
                 {"or", A::Or, A::Or, A::BAD_BINOP},
                 {"xor", A::Xor, A::Xor, A::BAD_BINOP},
                 {"inc", A::UIncWrap, A::UIncWrap, A::BAD_BINOP},
                 {"dec", A::UDecWrap, A::UDecWrap, A::BAD_BINOP}};
  for (const auto &Update : Updates)
    if (Op.take(Update.Name))
      return T.isFloat() ? Update.Float : T.IsSigned ? Update.Signed : Update.Unsigned;
  return A::BAD_BINOP;
}

// `red` is `atom` without a result. Each element of a vector or a pair is atomic by itself.
static void emitAtomic(Operation &Op) {
  constexpr AtomicOrdering Strongest = AtomicOrdering::SequentiallyConsistent;
  IRBuilder<> &B = Op.B;
  unsigned First = Op.Opcode == "atom";
  Op.take("noftz");
  Access A = takeAccess(Op, First + 1, First);
  Op.require(A.T.bits() <= 64);
  if (Op.take("cas")) {
    Value *Expected = Op.in(2, A.T.whole()), *New = Op.in(3, A.T.whole());
    Value *Pair = B.CreateAtomicCmpXchg(A.Address, Expected, New, {}, Strongest, Strongest);
    return Op.out(B.CreateExtractValue(Pair, 0));
  }
  AtomicRMWInst::BinOp Update = takeUpdate(Op, A.T);
  ArrayRef<Operand> Results = First ? takeParts(Op, 0) : A.Parts;
  Op.require(Update != AtomicRMWInst::BAD_BINOP && Results.size() == A.Parts.size());
  auto *Elements = FixedVectorType::get(A.T.Element, A.T.Count);
  for (auto [Index, Part] : enumerate(A.Parts)) {
    Value *Given = B.CreateBitCast(Op.read(Part, A.T.whole()), Elements), *Old = Given;
    for (unsigned Which = 0; Which < A.T.Count; ++Which) {
      Value *Address = B.CreateConstGEP1_32(A.T.Element, A.addressOf(B, Index), Which);
      Value *Was =
          B.CreateAtomicRMW(Update, Address, B.CreateExtractElement(Given, Which), {}, Strongest);
      Old = B.CreateInsertElement(Old, Was, Which);
    }
    if (First)
      Op.write(Results[Index], B.CreateBitCast(Old, A.T.whole()));
  }
}

static void emitFence(Operation &Op) {
  bool IsWide = !Op.takeOneOf({"gl", "gpu", "sys"}).empty();
  bool OrdersStoreBeforeLoad = Op.Opcode == "membar" || Op.take("sc");
  Op.takeAll();
  if (IsWide && OrdersStoreBeforeLoad)
    Op.B.CreateFence(AtomicOrdering::SequentiallyConsistent);
  else
    keepOrder(Op.B);
}

static void emitAddressConversion(Operation &Op) {
  IRBuilder<> &B = Op.B;
  bool IsFromGeneric = Op.take("to"), IsShared = !Op.take("param") && takeSpace(Op);
  Value *Address = Op.in(1, Op.takeType().whole());
  if (IsShared && IsFromGeneric)
    Address =
        B.CreateSub(Address, reinterpret(B, Op.callLibrary("shared_base"), Address->getType()));
  else if (IsShared)
    Address = B.CreateAddrSpaceCast(sharedAt(Op, Address), B.getPtrTy());
  Op.out(Address);
}

static void emitSpaceTest(Operation &Op) {
  IRBuilder<> &B = Op.B;
  Value *Address = Op.in(1, B.getPtrTy());
  auto Is = [&](StringRef Space) {
    CallInst *Call = callRuntime(B, RuntimePrefix + "is_" + Space, B.getInt1Ty(), Address);
    Call->setDoesNotAccessMemory();
    return Call;
  };
  if (Op.take("global")) {
    Value *IsShared = Is("shared");
    Op.out(B.CreateNot(B.CreateOr(IsShared, Is("private"))));
  } else {
    bool IsLocal = Op.take("local");
    Op.require(IsLocal || takeShared(Op));
    Op.out(Is(IsLocal ? "private" : "shared"));
  }
}

// Returns its state before.
static Value *changeBarrier(Operation &Op, Value *Barrier, Value *Arrivals, Value *Drops,
                            Value *MoreBytes) {
  IRBuilder<> &B = Op.B;
  return callRuntime(B, RuntimePrefix + "mbarrier_change", B.getInt64Ty(),
                     {B.CreateAddrSpaceCast(Barrier, B.getPtrTy()), Arrivals, Drops, MoreBytes});
}

static void emitBarrierTest(Operation &Op, bool IsShared) {
  IRBuilder<> &B = Op.B;
  Value *Now = B.CreateLoad(B.getInt64Ty(), addressOf(Op, 1, IsShared), /*isVolatile=*/true);
  Value *Awaited = Op.take("parity")
                       ? B.CreateAnd(Op.word(2), 1)
                       : Op.callLibrary("ptx_mbarrier_phase", Op.in(2, B.getInt64Ty()));
  Op.out(B.CreateICmpNE(Op.callLibrary("ptx_mbarrier_phase", Now), Awaited));
}

static void emitBarrierInMemory(Operation &Op) {
  IRBuilder<> &B = Op.B;
  Value *Zero = B.getInt32(0), *One = B.getInt32(1);
  bool IsShared = takeShared(Op);
  takeOrdering(Op);
  Op.takeType();
  Op.take("noComplete");
  if (StringRef Arrival = Op.takeOneOf({"arrive", "arrive_drop"}); !Arrival.empty()) {
    bool ExpectsBytes = Op.take("expect_tx");
    Value *Count = Op.Operands.size() > 2 && !ExpectsBytes ? Op.word(2) : One;
    Value *Bytes = ExpectsBytes ? Op.word(2) : Zero, *Drops = Arrival == "arrive" ? Zero : Count;
    Op.out(changeBarrier(Op, addressOf(Op, 1, IsShared), Count, Drops, Bytes));
  } else if (StringRef Change = Op.takeOneOf({"expect_tx", "complete_tx"}); !Change.empty()) {
    Value *Bytes = Change == "expect_tx" ? Op.word(1) : B.CreateNeg(Op.word(1));
    changeBarrier(Op, addressOf(Op, 0, IsShared), Zero, Zero, Bytes);
  } else if (!Op.takeOneOf({"test_wait", "try_wait"}).empty()) {
    emitBarrierTest(Op, IsShared);
  } else if (Op.take("init")) {
    Value *State = Op.callLibrary("ptx_new_mbarrier", Op.word(1));
    B.CreateStore(State, addressOf(Op, 0, IsShared));
  } else {
    Op.require(Op.take("inval"));
  }
}

static void emitBulkCopy(Operation &Op) {
  IRBuilder<> &B = Op.B;
  Op.require(Op.Modifiers.size() >= 2);
  bool ToShared = Op.Modifiers[0] != "global", FromShared = Op.Modifiers[1] != "global";
  takeSpace(Op);
  takeSpace(Op);
  Value *To = addressOf(Op, 0, ToShared), *From = addressOf(Op, 1, FromShared), *Bytes = Op.word(2);
  B.CreateMemCpy(To, Align(1), From, Align(1), Bytes);
  if (Op.take("mbarrier::complete_tx::bytes"))
    changeBarrier(Op, addressOf(Op, 3, true), B.getInt32(0), B.getInt32(0), B.CreateNeg(Bytes));
  else
    Op.require(Op.take("bulk_group"));
}

// A fourth operand says how many bytes are read, or that none are. The rest become zeros.
static void emitSmallCopy(Operation &Op, bool HasCachePolicy) {
  IRBuilder<> &B = Op.B;
  Op.require(!Op.takeOneOf({"ca", "cg"}).empty() && takeShared(Op) && Op.take("global"));
  Value *To = addressOf(Op, 0, true), *From = addressOf(Op, 1, false);
  Value *Bytes = Op.word(2), *Read = Bytes;
  if (Op.Operands.size() - HasCachePolicy > 3) {
    Read = Op.Regs.widthOf(Op.operand(3)) == 1
               ? B.CreateSelect(Op.in(3, B.getInt1Ty()), B.getInt32(0), Bytes)
               : Op.word(3);
    B.CreateMemSet(To, B.getInt8(0), Bytes, Align(1));
  }
  B.CreateMemCpy(To, Align(1), From, Align(1), Read);
}

static void emitCopy(Operation &Op) {
  Op.require(Op.take("async"));
  bool IsBulk = Op.take("bulk"), HasCachePolicy = Op.take("L2::cache_hint");
  takeCacheHints(Op);
  if (!Op.takeOneOf({"commit_group", "wait_group", "wait_all", "prefetch"}).empty()) {
    Op.takeAll();
  } else if (Op.take("mbarrier")) {
    // Without .noinc, it adds the arrival that it then makes.
    Value *Barrier = addressOf(Op, 0, takeShared(Op)), *Zero = Op.B.getInt32(0);
    if (Op.take("noinc"))
      changeBarrier(Op, Barrier, Op.B.getInt32(1), Zero, Zero);
    Op.require(Op.take("arrive") && Op.take("b64"));
  } else if (IsBulk) {
    emitBulkCopy(Op);
  } else {
    emitSmallCopy(Op, HasCachePolicy);
  }
}

static void emitHint(Operation &Op) {
  Op.takeAll();
}

// No instruction looks at a policy.
static void emitCachePolicy(Operation &Op) {
  Op.takeAll();
  Op.out(Op.B.getInt64(0));
}

Emitter memoryEmitter(StringRef Opcode) {
  static const StringMap<Emitter> Emitters = {{"ld", emitLoad},
                                              {"ldu", emitLoad},
                                              {"st", emitStore},
                                              {"atom", emitAtomic},
                                              {"red", emitAtomic},
                                              {"fence", emitFence},
                                              {"membar", emitFence},
                                              {"cvta", emitAddressConversion},
                                              {"isspacep", emitSpaceTest},
                                              {"mbarrier", emitBarrierInMemory},
                                              {"cp", emitCopy},
                                              {"prefetch", emitHint},
                                              {"prefetchu", emitHint},
                                              {"applypriority", emitHint},
                                              {"discard", emitHint},
                                              {"griddepcontrol", emitHint},
                                              {"createpolicy", emitCachePolicy}};
  return Emitters.lookup(Opcode);
}

} // namespace gpumemprof::cpu
