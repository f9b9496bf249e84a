// PTX's instructions on integers and on plain bits.
#include "ptx/Operation.h"

using namespace llvm;

namespace gpumemprof::cpu {

static void emitMove(Operation &Op) {
  Op.out(Op.in(1, Op.takeType().whole()));
}

static void emitSelect(Operation &Op) {
  Type *T = Op.takeType().whole();
  Value *IfTrue = Op.in(1, T), *IfFalse = Op.in(2, T);
  Op.out(Op.B.CreateSelect(Op.in(3, Op.B.getInt1Ty()), IfTrue, IfFalse));
}

// An opcode that ends in c takes the carry in, and .cc gives it out. In a subtraction it is the borrow.
static void finishSum(Operation &Op, Instruction::BinaryOps How, Value *Left, Value *Right) {
  IRBuilder<> &B = Op.B;
  bool TakesCarry = Op.Opcode.ends_with("c"), GivesCarry = Op.take("cc");
  if (!TakesCarry && !GivesCarry)
    return Op.out(B.CreateBinOp(How, Left, Right));
  unsigned Bits = Left->getType()->getIntegerBitWidth();
  Type *Wide = B.getIntNTy(2 * Bits);
  Left = B.CreateZExt(Left, Wide);
  Value *Sum = B.CreateBinOp(How, Left, B.CreateZExt(Right, Wide));
  if (TakesCarry)
    Sum = B.CreateBinOp(How, Sum, B.CreateZExt(Op.read(Op.Regs.carry(), B.getInt1Ty()), Wide));
  Op.out(B.CreateTrunc(Sum, Right->getType()));
  if (GivesCarry)
    Op.write(Op.Regs.carry(), B.CreateIsNotNull(B.CreateLShr(Sum, Bits)));
}

static void emitSum(Operation &Op) {
  Type *T = Op.takeType().whole();
  Value *Left = Op.in(1, T), *Right = Op.in(2, T);
  finishSum(Op, Op.Opcode.starts_with("add") ? Instruction::Add : Instruction::Sub, Left, Right);
}

static void emitProduct(Operation &Op) {
  IRBuilder<> &B = Op.B;
  PtxType T = Op.takeType();
  StringRef Part = Op.takeOneOf({"lo", "hi", "wide"});
  Op.require(!Part.empty());
  Type *Computed = Part == "lo" ? T.Element : B.getIntNTy(2 * T.bits());
  Value *Left = B.CreateIntCast(Op.in(1, T.Element), Computed, T.IsSigned);
  Value *Product = B.CreateMul(Left, B.CreateIntCast(Op.in(2, T.Element), Computed, T.IsSigned));
  if (Part == "hi")
    Product = B.CreateTrunc(B.CreateLShr(Product, T.bits()), T.Element);
  if (Op.Opcode == "mul")
    return Op.out(Product);
  finishSum(Op, Instruction::Add, Product, Op.in(3, Product->getType()));
}

template <Instruction::BinaryOps Unsigned, Instruction::BinaryOps Signed = Unsigned>
static void emitBinary(Operation &Op) {
  PtxType T = Op.takeType();
  Value *Left = Op.in(1, T.Element), *Right = Op.in(2, T.Element);
  Op.out(Op.B.CreateBinOp(T.IsSigned ? Signed : Unsigned, Left, Right));
}

template <Intrinsic::ID Unsigned, Intrinsic::ID Signed> static void emitExtreme(Operation &Op) {
  PtxType T = Op.takeType();
  Value *Left = Op.in(1, T.Element), *Right = Op.in(2, T.Element);
  Op.out(Op.B.CreateBinaryIntrinsic(T.IsSigned ? Signed : Unsigned, Left, Right));
}

static void emitUnary(Operation &Op) {
  IRBuilder<> &B = Op.B;
  Value *V = Op.in(1, Op.takeType().Element);
  if (Op.Opcode == "not")
    Op.out(B.CreateNot(V));
  else if (Op.Opcode == "neg")
    Op.out(B.CreateNeg(V));
  else
    Op.out(B.CreateBinaryIntrinsic(Intrinsic::abs, V, B.getFalse()));
}

// An amount past the width shifts everything out.
static void emitShift(Operation &Op) {
  IRBuilder<> &B = Op.B;
  PtxType T = Op.takeType();
  Value *V = Op.in(1, T.Element), *Amount = Op.word(2), *Most = B.getInt32(T.bits() - 1);
  Value *Limited =
      B.CreateZExtOrTrunc(B.CreateBinaryIntrinsic(Intrinsic::umin, Amount, Most), T.Element);
  if (Op.Opcode == "shr" && T.IsSigned)
    return Op.out(B.CreateAShr(V, Limited));
  Value *Shifted = Op.Opcode == "shl" ? B.CreateShl(V, Limited) : B.CreateLShr(V, Limited);
  Op.out(B.CreateSelect(B.CreateICmpULE(Amount, Most), Shifted, B.getIntN(T.bits(), 0)));
}

// `Left` and `Right` are a part of each operand, widened to a word.
static Value *computeVideoPart(Operation &Op, StringRef Kind, Value *Left, Value *Right) {
  IRBuilder<> &B = Op.B;
  if (Kind == "min" || Kind == "max")
    return B.CreateBinaryIntrinsic(Kind == "min" ? Intrinsic::smin : Intrinsic::smax, Left, Right);
  if (Kind == "sub")
    return B.CreateSub(Left, Right);
  if (Kind == "absdiff")
    return B.CreateBinaryIntrinsic(Intrinsic::abs, B.CreateSub(Left, Right), B.getFalse());
  Value *Sum = B.CreateAdd(Left, Right);
  if (Kind == "add")
    return Sum;
  Op.require(Kind == "avrg");
  return B.CreateAShr(B.CreateAdd(Sum, B.CreateZExt(B.CreateIsNotNeg(Sum), Sum->getType())), 1);
}

// vadd4 and its kin work on each byte or halfword. With .add, the parts are added to the last operand.
static void emitVideo(Operation &Op) {
  IRBuilder<> &B = Op.B;
  StringRef Kind = Op.Opcode.drop_front().drop_back();
  unsigned Bits = Op.Opcode.ends_with("4") ? 8 : 16;
  PtxType Part = {B.getIntNTy(Bits), 1, Kind != "set" && Op.takeType().IsSigned};
  PtxType Word = {B.getInt32Ty(), 1, true}, First = Op.takeType(), Second = Op.takeType();
  CmpInst::Predicate Relation =
      Kind == "set" ? takeRelation(Op, Word) : CmpInst::BAD_ICMP_PREDICATE;
  bool Saturates = Op.take("sat"), Accumulates = Op.take("add");
  Value *Result = Accumulates ? Op.word(3) : B.getInt32(0);
  for (unsigned Shift = 0; Shift < 32; Shift += Bits) {
    auto PartOf = [&](unsigned Index, PtxType T) {
      return B.CreateIntCast(B.CreateTrunc(B.CreateLShr(Op.word(Index), Shift), Part.Element),
                             Word.Element, T.IsSigned);
    };
    Value *Left = PartOf(1, First), *Right = PartOf(2, Second);
    Value *New = Kind == "set" ? B.CreateZExt(B.CreateICmp(Relation, Left, Right), Word.Element)
                               : computeVideoPart(Op, Kind, Left, Right);
    if (Saturates)
      New = B.CreateTrunc(clampInteger(B, New, Word, Part), Word.Element);
    if (!Accumulates)
      New = B.CreateShl(B.CreateAnd(New, maskTrailingOnes<uint32_t>(Bits)), Shift);
    Result = B.CreateAdd(New, Result);
  }
  Op.out(Result);
}

Emitter integerEmitter(StringRef Opcode) {
  static const StringMap<Emitter> Emitters = {
      {"mov", emitMove},
      {"selp", emitSelect},
      {"add", emitSum},
      {"addc", emitSum},
      {"sub", emitSum},
      {"subc", emitSum},
      {"mul", emitProduct},
      {"mad", emitProduct},
      {"madc", emitProduct},
      {"div", emitBinary<Instruction::UDiv, Instruction::SDiv>},
      {"rem", emitBinary<Instruction::URem, Instruction::SRem>},
      {"and", emitBinary<Instruction::And>},
      {"or", emitBinary<Instruction::Or>},
      {"xor", emitBinary<Instruction::Xor>},
      {"min", emitExtreme<Intrinsic::umin, Intrinsic::smin>},
      {"max", emitExtreme<Intrinsic::umax, Intrinsic::smax>},
      {"not", emitUnary},
      {"neg", emitUnary},
      {"abs", emitUnary},
      {"shl", emitShift},
      {"shr", emitShift},
      {"cvt", emitConversion},
      {"set", emitComparison},
      {"setp", emitComparison}};
  bool IsVideo = Opcode.starts_with("v") && (Opcode.ends_with("2") || Opcode.ends_with("4"));
  return IsVideo ? emitVideo : Emitters.lookup(Opcode);
}

} // namespace gpumemprof::cpu
