// PTX's arithmetic on floats, and its conversions and comparisons. An approximation is computed as
// exactly as the CPU can.
#include "ptx/Operation.h"
#include "widen/Primitives.h"

using namespace llvm;

namespace gpumemprof::cpu {

static bool isNarrow(const Type *T) {
  return T->getPrimitiveSizeInBits() == 16;
}

static Value *callPure(IRBuilder<> &B, const Twine &Name, Type *Result, ArrayRef<Value *> Args) {
  CallInst *Call = callRuntime(B, RuntimePrefix + Name, Result, Args);
  Call->setDoesNotAccessMemory();
  return Call;
}

// The runtime's name for a mode that is not to the nearest, or "".
static StringRef directionOf(StringRef Mode) {
  return StringSwitch<StringRef>(Mode)
      .Case("rz", "rtz")
      .Case("rm", "rtn")
      .Case("rp", "rtp")
      .Default("");
}

static std::string nameOf(const Type *T, bool IsSigned = false) {
  return (T->isFloatingPointTy() ? "f"
          : IsSigned             ? "s"
                                 : "u") +
         utostr(T->getPrimitiveSizeInBits());
}

// For all but bfloat16, whose few instructions with .ftz are left exact.
static Value *flushed(IRBuilder<> &B, Value *V) {
  Type *T = V->getType();
  if (!T->isFloatingPointTy() || T->isBFloatTy())
    return V;
  Value *Least = ConstantFP::get(T, APFloat::getSmallestNormalized(T->getFltSemantics()));
  Value *IsTiny = B.CreateFCmpOLT(B.CreateUnaryIntrinsic(Intrinsic::fabs, V), Least);
  return B.CreateSelect(IsTiny, B.CreateCopySign(ConstantFP::get(T, 0), V), V);
}

namespace {

// The modifiers that act on an instruction's operands and on its result.
class Finish {
public:
  explicit Finish(Operation &Op)
      : B(Op.B), Flushes(Op.take("ftz")), Saturates(Op.take("sat")), Rectifies(Op.take("relu")) {}

  Value *operand(Value *V) const { return Flushes ? flushed(B, V) : V; }

  Value *result(Value *V) const {
    Value *Zero = ConstantFP::get(V->getType(), 0), *One = ConstantFP::get(V->getType(), 1);
    if (Saturates)
      V = B.CreateSelect(B.CreateFCmpOGT(V, Zero), B.CreateSelect(B.CreateFCmpOLT(V, One), V, One),
                         Zero);
    if (Rectifies)
      V = B.CreateSelect(B.CreateFCmpOLT(V, Zero), Zero, V);
    return operand(V);
  }

  IRBuilder<> &B;
  const bool Flushes, Saturates, Rectifies;
};

} // namespace

static unsigned operandCountOf(StringRef Opcode) {
  if (Opcode == "fma" || Opcode == "mad")
    return 3;
  return is_contained({"add", "sub", "mul", "div", "min", "max", "copysign"}, Opcode) ? 2 : 1;
}

static Value *computeNearest(IRBuilder<> &B, StringRef Opcode, ArrayRef<Value *> In) {
  static const StringMap<Instruction::BinaryOps> Binary = {{"add", Instruction::FAdd},
                                                           {"sub", Instruction::FSub},
                                                           {"mul", Instruction::FMul},
                                                           {"div", Instruction::FDiv}};
  static const StringMap<Intrinsic::ID> Intrinsics = {
      {"fma", Intrinsic::fma},         {"sqrt", Intrinsic::sqrt},      {"abs", Intrinsic::fabs},
      {"min", Intrinsic::minnum},      {"max", Intrinsic::maxnum},     {"ex2", Intrinsic::exp2},
      {"lg2", Intrinsic::log2},        {"sin", Intrinsic::sin},        {"cos", Intrinsic::cos},
      {"min.NaN", Intrinsic::minimum}, {"max.NaN", Intrinsic::maximum}};
  Type *T = In[0]->getType();
  if (Binary.contains(Opcode))
    return B.CreateBinOp(Binary.at(Opcode), In[0], In[1]);
  if (Intrinsics.contains(Opcode))
    return B.CreateIntrinsic(T, Intrinsics.at(Opcode), In);
  if (Opcode == "neg")
    return B.CreateFNeg(In[0]);
  if (Opcode == "copysign")
    return B.CreateCopySign(In[1], In[0]);
  if (Opcode == "rsqrt")
    return B.CreateFDiv(ConstantFP::get(T, 1), B.CreateUnaryIntrinsic(Intrinsic::sqrt, In[0]));
  return callPure(B, Opcode + "_" + nameOf(T), T, In);
}

static void emitArithmetic(Operation &Op) {
  IRBuilder<> &B = Op.B;
  PtxType T = Op.takeType();
  Finish Ends(Op);
  StringRef Direction = directionOf(Op.takeOneOf({"rn", "rz", "rm", "rp", "approx", "full"}));
  std::string Opcode = StringSwitch<StringRef>(Op.Opcode)
                           .Case("mad", "fma")
                           .Case("rcp", "div")
                           .Default(Op.Opcode)
                           .str();
  if (Op.take("NaN"))
    Opcode += ".NaN";
  Op.require(Op.Operands.size() == 1 + operandCountOf(Op.Opcode));
  Op.require(Direction.empty() || !isNarrow(T.Element));
  // A float holds the sum or product of two halves well enough to round it again, but not an fma.
  Type *Computed = T.Element;
  if (isNarrow(T.Element))
    Computed = Opcode == "fma" ? B.getDoubleTy() : B.getFloatTy();
  Op.outEach(T.Count, [&](unsigned Which) {
    SmallVector<Value *> In;
    if (Op.Opcode == "rcp")
      In.push_back(ConstantFP::get(Computed, 1));
    for (unsigned Index = 1; Index < Op.Operands.size(); ++Index)
      In.push_back(B.CreateFPExt(Ends.operand(Op.element(Index, T, Which)), Computed));
    Value *Result =
        Direction.empty()
            ? computeNearest(B, Opcode, In)
            : callPure(B, Opcode + "_" + Direction + "_" + nameOf(Computed), Computed, In);
    return Ends.result(B.CreateFPTrunc(Result, T.Element));
  });
}

Emitter floatEmitter(StringRef Opcode) {
  bool IsKnown = operandCountOf(Opcode) > 1 || is_contained({"abs", "neg", "rcp", "sqrt", "rsqrt",
                                                             "ex2", "lg2", "sin", "cos", "tanh"},
                                                            Opcode);
  return IsKnown ? emitArithmetic : nullptr;
}

static Value *roundToWhole(IRBuilder<> &B, Value *V, StringRef Mode) {
  Intrinsic::ID How = StringSwitch<Intrinsic::ID>(Mode)
                          .Case("rzi", Intrinsic::trunc)
                          .Case("rmi", Intrinsic::floor)
                          .Case("rpi", Intrinsic::ceil)
                          .Default(Intrinsic::rint);
  return B.CreateUnaryIntrinsic(How, V);
}

// Out of range gives the nearest end. NaN gives 0, or only the top bit if either side has 64 bits.
static Value *toInteger(IRBuilder<> &B, Value *V, PtxType To) {
  Value *Result =
      B.CreateIntrinsic(To.Element, To.IsSigned ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, V);
  if (!V->getType()->isDoubleTy() && To.bits() < 64)
    return Result;
  return B.CreateSelect(B.CreateFCmpUNO(V, V), B.getInt(APInt::getSignMask(To.bits())), Result);
}

Value *clampInteger(IRBuilder<> &B, Value *V, PtxType From, PtxType To) {
  enum { Wide = 128 };
  unsigned Bits = To.bits();
  APInt Least = To.IsSigned ? APInt::getSignedMinValue(Bits).sext(Wide) : APInt(Wide, 0);
  APInt Most = APInt::getLowBitsSet(Wide, Bits - To.IsSigned);
  V = B.CreateIntCast(V, B.getIntNTy(Wide), From.IsSigned);
  V = B.CreateBinaryIntrinsic(Intrinsic::smax, V, B.getInt(Least));
  return B.CreateBinaryIntrinsic(Intrinsic::smin, V, B.getInt(Most));
}

static Value *toNearest(IRBuilder<> &B, Value *V, bool IsSigned, Type *To) {
  if (V->getType()->isFloatingPointTy())
    return B.CreateFPCast(V, To);
  Type *Exact = isNarrow(To) ? B.getDoubleTy() : To;
  return B.CreateFPCast(IsSigned ? B.CreateSIToFP(V, Exact) : B.CreateUIToFP(V, Exact), To);
}

// Two roundings in one direction give what one would.
static Value *toDirected(Operation &Op, Value *V, bool IsSigned, Type *To, StringRef Direction) {
  IRBuilder<> &B = Op.B;
  Type *Step = isNarrow(To) ? B.getFloatTy() : To, *From = V->getType();
  unsigned ExactBits =
      From->isIntegerTy() ? Step->getFPMantissaWidth() : Step->getScalarSizeInBits();
  if (From->getScalarSizeInBits() <= ExactBits)
    V = toNearest(B, V, IsSigned, Step);
  else
    V = callPure(B, "cvt" + Direction + "_" + nameOf(Step) + "_" + nameOf(From, IsSigned), Step, V);
  if (To->isHalfTy())
    return B.CreateFPTrunc(callPure(B, "cvt" + Direction + "_f16_f32", Step, V), To);
  if (!To->isBFloatTy())
    return V;
  Value *Args[] = {V, B.getInt1(Direction == "rtp"), B.getInt1(Direction == "rtn")};
  return reinterpret(B, Op.callLibrary("ptx_round_to_bf16", Args), To);
}

void emitConversion(Operation &Op) {
  IRBuilder<> &B = Op.B;
  PtxType To = Op.takeType(), From = Op.takeType();
  Finish Ends(Op);
  StringRef Mode = Op.takeOneOf({"rn", "rz", "rm", "rp", "rni", "rzi", "rmi", "rpi"});
  Op.require(From.Count == 1 && Op.Operands.size() == 1 + To.Count);
  // Of two sources, the first goes into the high half.
  auto Convert = [&](unsigned Which) {
    Value *V = Ends.operand(Op.in(To.Count - Which, From.Element));
    if (!From.isFloat() && !To.isFloat())
      return B.CreateIntCast(Ends.Saturates ? clampInteger(B, V, From, To) : V, To.Element,
                             From.IsSigned);
    if (From.isFloat() && isNarrow(From.Element))
      V = B.CreateFPExt(V, B.getFloatTy());
    if (From.isFloat() && Mode.ends_with("i"))
      V = roundToWhole(B, V, Mode);
    if (!To.isFloat())
      return toInteger(B, V, To);
    StringRef Direction = directionOf(Mode);
    return Ends.result(Direction.empty() ? toNearest(B, V, From.IsSigned, To.Element)
                                         : toDirected(Op, V, From.IsSigned, To.Element, Direction));
  };
  if (To.Count == 1)
    Op.out(Convert(0), To.IsSigned);
  else
    Op.outEach(To.Count, Convert);
}

CmpInst::Predicate takeRelation(Operation &Op, PtxType T) {
  using C = CmpInst;
  static constexpr struct {
    StringLiteral Name;
    C::Predicate Float, Signed, Unsigned;
  } Relations[] = {
      {"eq", C::FCMP_OEQ, C::ICMP_EQ, C::ICMP_EQ},   {"ne", C::FCMP_ONE, C::ICMP_NE, C::ICMP_NE},
      {"lt", C::FCMP_OLT, C::ICMP_SLT, C::ICMP_ULT}, {"le", C::FCMP_OLE, C::ICMP_SLE, C::ICMP_ULE},
      {"gt", C::FCMP_OGT, C::ICMP_SGT, C::ICMP_UGT}, {"ge", C::FCMP_OGE, C::ICMP_SGE, C::ICMP_UGE},
      {"lo", C::FCMP_OLT, C::ICMP_ULT, C::ICMP_ULT}, {"ls", C::FCMP_OLE, C::ICMP_ULE, C::ICMP_ULE},
      {"hi", C::FCMP_OGT, C::ICMP_UGT, C::ICMP_UGT}, {"hs", C::FCMP_OGE, C::ICMP_UGE, C::ICMP_UGE}};
  for (const auto &Relation : Relations) {
    if (Op.take(Relation.Name))
      return T.isFloat() ? Relation.Float : T.IsSigned ? Relation.Signed : Relation.Unsigned;
    if (T.isFloat() && Op.take((Relation.Name + "u").str()))
      return C::getUnorderedPredicate(Relation.Float);
  }
  StringRef Other = Op.takeOneOf({"num", "nan"});
  Op.require(T.isFloat() && !Other.empty());
  return Other == "num" ? C::FCMP_ORD : C::FCMP_UNO;
}

// `setp` gives predicates. `set` gives 1.0 or all ones, in each half for a pair.
void emitComparison(Operation &Op) {
  IRBuilder<> &B = Op.B;
  PtxType To = Op.takeType(), T = Op.Opcode == "set" ? Op.takeType() : To;
  CmpInst::Predicate Relation = takeRelation(Op, T);
  StringRef Join = Op.takeOneOf({"and", "or", "xor"});
  Finish Ends(Op);
  auto Compare = [&](unsigned Which) {
    Value *Left = Ends.operand(Op.element(1, T, Which));
    return B.CreateCmp(Relation, Left, Ends.operand(Op.element(2, T, Which)));
  };
  auto Joined = [&](Value *Holds) {
    if (Join.empty())
      return Holds;
    Value *Other = Op.in(3, B.getInt1Ty());
    if (Join == "xor")
      return B.CreateXor(Holds, Other);
    return Join == "and" ? B.CreateAnd(Holds, Other) : B.CreateOr(Holds, Other);
  };
  if (Op.Opcode == "setp") {
    Value *First = Compare(0), *Second = T.Count == 2 ? Compare(1) : B.CreateNot(First);
    First = Joined(First);
    return Op.outPair(First, Joined(Second));
  }
  Op.outEach(T.Count, [&](unsigned Which) {
    Value *Holds = Joined(Compare(Which));
    if (!To.isFloat())
      return B.CreateSExt(Holds, B.getIntNTy(To.bits() / T.Count));
    return B.CreateSelect(Holds, ConstantFP::get(To.Element, 1), ConstantFP::get(To.Element, 0));
  });
}

} // namespace gpumemprof::cpu
