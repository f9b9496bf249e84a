// Hands out an instruction's modifiers and operands, and refuses what is missing or unknown.
#include "ptx/Operation.h"

using namespace llvm;

namespace gpumemprof::cpu {

using ptx::Operand;

void Operation::refuse() const {
  if (!Call.isInlineAsm())
    cpu::refuse("'" + Call.getCalledFunction()->getName() + "'", &Call);
  SmallVector<StringRef> Words;
  SplitString(Text, Words);
  cpu::refuse("the PTX instruction '" + join(Words, " ") + "'", &Call);
}

bool Operation::take(StringRef Modifier) {
  auto *Found = find(Modifiers, Modifier);
  if (Found == Modifiers.end())
    return false;
  Modifiers.erase(Found);
  return true;
}

StringRef Operation::takeOneOf(std::initializer_list<StringRef> Choices) {
  for (StringRef Choice : Choices)
    if (take(Choice))
      return Choice;
  return "";
}

static bool isFloatType(StringRef Modifier) {
  return ptx::bitsOf(Modifier) && (Modifier.starts_with("f") || Modifier.starts_with("bf"));
}

bool Operation::hasFloatType() const {
  return any_of(Modifiers, isFloatType);
}

PtxType Operation::takeType() {
  auto *Found = find_if(Modifiers, ptx::bitsOf);
  require(Found != Modifiers.end() && !Found->starts_with("tf"));
  StringRef Name = *Found;
  Modifiers.erase(Found);
  unsigned Count = Name.consume_back("x2") ? 2 : 1;
  Type *Element = StringSwitch<Type *>(Name)
                      .Case("f16", B.getHalfTy())
                      .Case("bf16", B.getBFloatTy())
                      .Case("f32", B.getFloatTy())
                      .Case("f64", B.getDoubleTy())
                      .Default(B.getIntNTy(ptx::bitsOf(Name)));
  require(Count == 1 || Element->isFloatingPointTy());
  return {Element, Count, Name.starts_with("s")};
}

const Operand &Operation::operand(unsigned Index) const {
  require(Index < Operands.size());
  return Operands[Index];
}

Value *Operation::read(const Operand &From, Type *T) {
  Value *V = Regs.read(From, T);
  require(V);
  return V;
}

Value *Operation::element(unsigned Index, PtxType T, unsigned Which) {
  Value *Whole = in(Index, T.whole());
  if (T.Count == 1)
    return Whole;
  return reinterpret(B, B.CreateLShr(Whole, Which * T.bits() / T.Count), T.Element);
}

void Operation::write(const Operand &To, Value *New, bool IsSigned) {
  if (IsSigned && Regs.widthOf(To) > New->getType()->getPrimitiveSizeInBits())
    New = B.CreateSExt(New, B.getIntNTy(Regs.widthOf(To)));
  require(Regs.write(To, New));
}

void Operation::outPair(Value *First, Value *Second) {
  if (operand(0).Kind != Operand::Pair)
    return out(First);
  write(operand(0).Parts[0], First);
  write(operand(0).Parts[1], Second);
}

void Operation::outEach(unsigned Count, function_ref<Value *(unsigned)> Compute) {
  Value *Low = Compute(0);
  if (Count == 1)
    return out(Low);
  unsigned Bits = Low->getType()->getPrimitiveSizeInBits();
  Type *Whole = B.getIntNTy(2 * Bits);
  Value *High = B.CreateShl(reinterpret(B, Compute(1), Whole), Bits);
  out(B.CreateOr(reinterpret(B, Low, Whole), High));
}

Value *Operation::callLibrary(const Twine &Name, ArrayRef<Value *> Args) {
  require(Lib.has(BuiltinPrefix + Name));
  return Lib.call(B, BuiltinPrefix + Name, Args);
}

} // namespace gpumemprof::cpu
