// Keeps PTX's registers in local variables.
#include "ptx/Registers.h"

using namespace llvm;

namespace gpumemprof::cpu {

using ptx::Operand;

Registers::Registers(CallInst &Call, ArrayRef<Value *> Inputs, RegisterScope &OfFunction,
                     IRBuilder<> &B, Library &Lib)
    : Call(Call), OfFunction(OfFunction), B(B), Lib(Lib) {
  SmallVector<Type *> Results = resultTypesOf(Call);
  for (auto [Number, Input] : enumerate(Inputs)) {
    Type *T = Number < Results.size() ? Results[Number] : Input ? Input->getType() : nullptr;
    Numbered.push_back(T ? newLocal(T) : nullptr);
    if (T)
      B.CreateStore(Input ? reinterpret(B, Input, T) : Constant::getNullValue(T), Numbered.back());
  }
}

AllocaInst *Registers::newLocal(Type *T) {
  BasicBlock &Entry = Call.getFunction()->getEntryBlock();
  return IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(T);
}

void Registers::closeScope() {
  if (!Scopes.empty())
    Scopes.pop_back();
}

void Registers::declare(StringRef Name, Type *T) {
  AllocaInst *New = newLocal(T);
  B.CreateStore(Constant::getNullValue(T), New);
  (Scopes.empty() ? OfFunction : Scopes.back())[Name] = New;
}

Operand Registers::carry() {
  Operand Flag;
  Flag.Text = "carry flag";
  if (!OfFunction.contains(Flag.Text))
    OfFunction[Flag.Text] = newLocal(B.getInt1Ty());
  return Flag;
}

AllocaInst *Registers::find(const Operand &Register) {
  if (Register.Kind == Operand::Numbered)
    return Register.Number < Numbered.size() ? Numbered[Register.Number] : nullptr;
  if (Register.Kind != Operand::Name)
    return nullptr;
  for (const RegisterScope &Scope : reverse(Scopes))
    if (AllocaInst *Found = Scope.lookup(Register.Text))
      return Found;
  return OfFunction.lookup(Register.Text);
}

unsigned Registers::widthOf(const Operand &Register) {
  AllocaInst *Local = find(Register);
  return Local ? Call.getDataLayout().getTypeSizeInBits(Local->getAllocatedType()).getFixedValue()
               : 0;
}

Value *Registers::readAsItIs(const Operand &From) {
  if (From.Kind == Operand::Integer)
    return B.getInt64(From.Number);
  if (From.Kind == Operand::Single)
    return B.CreateBitCast(B.getInt32(From.Number), B.getFloatTy());
  if (From.Kind == Operand::Double)
    return B.CreateBitCast(B.getInt64(From.Number), B.getDoubleTy());
  if (AllocaInst *Local = find(From))
    return B.CreateLoad(Local->getAllocatedType(), Local);
  if (From.Kind != Operand::Name)
    return nullptr;
  std::string Special = (BuiltinPrefix + "ptx_register_" + From.Text.ltrim('%')).str();
  std::replace(Special.begin(), Special.end(), '.', '_');
  return Lib.has(Special) ? Lib.call(B, Special, {}) : nullptr;
}

Value *Registers::readVector(const Operand &From, Type *T) {
  unsigned Bits = T->getPrimitiveSizeInBits(), PartBits = Bits / From.Parts.size();
  Value *Whole = B.getIntN(Bits, 0);
  for (auto [Index, Part] : enumerate(From.Parts)) {
    Value *Read = PartBits ? read(Part, B.getIntNTy(PartBits)) : nullptr;
    if (!Read)
      return nullptr;
    Whole = B.CreateOr(B.CreateShl(B.CreateZExt(Read, Whole->getType()), Index * PartBits), Whole);
  }
  return B.CreateBitCast(Whole, T);
}

Value *Registers::read(const Operand &From, Type *T) {
  if (From.Kind == Operand::Vector)
    return readVector(From, T);
  Value *V = readAsItIs(From);
  if (!V)
    return nullptr;
  if (T->isIntegerTy(1)) {
    V = V->getType() == T ? V : B.CreateIsNotNull(V);
    return From.IsNegated ? B.CreateNot(V) : V;
  }
  if (T->isFloatingPointTy() && (From.Kind == Operand::Single || From.Kind == Operand::Double))
    return B.CreateFPCast(V, T);
  return reinterpret(B, V, T);
}

bool Registers::writeVector(const Operand &To, Value *New) {
  unsigned Bits = New->getType()->getPrimitiveSizeInBits(), PartBits = Bits / To.Parts.size();
  Value *Whole = B.CreateBitCast(New, B.getIntNTy(Bits));
  for (auto [Index, Part] : enumerate(To.Parts))
    if (!PartBits ||
        !write(Part, B.CreateTrunc(B.CreateLShr(Whole, Index * PartBits), B.getIntNTy(PartBits))))
      return false;
  return true;
}

bool Registers::write(const Operand &To, Value *New) {
  if (To.Kind == Operand::Vector)
    return writeVector(To, New);
  AllocaInst *Local = find(To);
  if (!Local)
    return To.Text == "_";
  Type *T = Local->getAllocatedType();
  New = reinterpret(B, New, T);
  B.CreateStore(Guard ? B.CreateSelect(Guard, New, B.CreateLoad(T, Local)) : New, Local);
  return true;
}

Value *Registers::results() {
  SmallVector<Value *> Values;
  for (auto [T, Local] : zip_first(resultTypesOf(Call), Numbered))
    Values.push_back(B.CreateLoad(T, Local));
  if (!Call.getType()->isStructTy())
    return Values.empty() ? nullptr : Values.front();
  Value *All = PoisonValue::get(Call.getType());
  for (auto [Index, One] : enumerate(Values))
    All = B.CreateInsertValue(All, One, Index);
  return All;
}

} // namespace gpumemprof::cpu
