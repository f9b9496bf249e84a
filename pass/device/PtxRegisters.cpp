// Follows the registers of one piece of inline PTX.
#include "device/PtxRegisters.h"
#include "device/Variables.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace gpumemprof::device {

using ptx::Operand;
using ptx::Statement;

static bool branches(const Statement &S) {
  static constexpr StringLiteral Jumps[] = {"bra", "brx", "ret", "exit"};
  return S.Kind == Statement::Label || is_contained(Jumps, S.Opcode);
}

static std::string keyOf(const Operand &Register) {
  return Register.Kind == Operand::Numbered ? utostr(Register.Number) : Register.Text.str();
}

PtxRegisters::PtxRegisters(CallBase &Assembly, ArrayRef<Statement> All)
    : Assembly(Assembly), B(&Assembly), HasBranches(any_of(All, branches)), DeclaredInScopes(1) {
  if (HasBranches)
    for (const Statement &S : All)
      run(S);
}

void PtxRegisters::set(const Operand &Target, Value *New) {
  if (Target.Kind == Operand::Numbered || Target.Kind == Operand::Name)
    Written[keyOf(Target)] = New;
  else if (Target.Kind != Operand::Address && Target.Kind != Operand::Indexed)
    for (const Operand &Part : Target.Parts)
      set(Part, nullptr);
}

void PtxRegisters::run(const Statement &S) {
  if (S.Kind == Statement::OpenScope) {
    DeclaredInScopes.emplace_back();
  } else if (S.Kind == Statement::CloseScope && DeclaredInScopes.size() > 1) {
    // They may have hidden others of their names.
    for (const Operand &Each : DeclaredInScopes.pop_back_val())
      set(Each, nullptr);
  } else if (S.Kind == Statement::Directive) {
    append_range(DeclaredInScopes.back(), S.Operands);
    for (const Operand &Each : S.Operands)
      set(Each, nullptr);
  } else if (!S.Operands.empty()) {
    set(S.Operands[0], HasBranches || S.Guard ? nullptr : resultOf(S));
  }
}

Value *PtxRegisters::resultOf(const Statement &S) {
  ArrayRef<Operand> Sources = ArrayRef(S.Operands).drop_front();
  StringRef Type = S.Modifiers.empty() ? "" : S.Modifiers.back();
  unsigned Bits = ptx::bitsOf(Type);
  if (!Bits || Type.contains('f') || Type.contains('x') || Sources.empty())
    return nullptr;
  // A global address is the same number as the generic one.
  if (S.Opcode == "mov" || (S.Opcode == "cvta" && S.has("global")))
    return Bits == 1 ? predicate(Sources[0]) : valueOf(Sources[0]);
  if (S.Opcode == "add" && S.Modifiers.size() == 1)
    return sum(Sources, Bits);
  if (S.Opcode == "setp" && Sources.size() == 2)
    return compare(S, Bits);
  return nullptr;
}

Value *PtxRegisters::compare(const Statement &S, unsigned Bits) {
  auto Test = StringSwitch<CmpInst::Predicate>(S.Modifiers.front())
                  .Case("eq", CmpInst::ICMP_EQ)
                  .Case("ne", CmpInst::ICMP_NE)
                  .Case("lt", CmpInst::ICMP_ULT)
                  .Case("le", CmpInst::ICMP_ULE)
                  .Case("gt", CmpInst::ICMP_UGT)
                  .Case("ge", CmpInst::ICMP_UGE)
                  .Default(CmpInst::BAD_ICMP_PREDICATE);
  Value *Left = integer(S.Operands[1], Bits), *Right = integer(S.Operands[2], Bits);
  if (!Left || !Right || Test == CmpInst::BAD_ICMP_PREDICATE)
    return nullptr;
  if (S.Modifiers.back().starts_with("s"))
    Test = ICmpInst::getSignedPredicate(Test);
  return B.CreateICmp(Test, Left, Right);
}

// A pointer in the first term stays one, so that it can be traced to its object.
Value *PtxRegisters::sum(ArrayRef<Operand> Terms, unsigned Bits) {
  Value *Total = valueOf(Terms.front());
  if (!Total || !Total->getType()->isPointerTy() || Bits != 64)
    Total = integer(Terms.front(), Bits);
  for (const Operand &Term : Terms.drop_front()) {
    Value *Next = integer(Term, Bits);
    if (!Total || !Next)
      return nullptr;
    Total =
        Total->getType()->isPointerTy() ? B.CreatePtrAdd(Total, Next) : B.CreateAdd(Total, Next);
  }
  return Total;
}

Value *PtxRegisters::valueOf(const Operand &O) {
  if (O.Kind == Operand::Integer)
    return B.getInt64(O.Number);
  if (O.Kind != Operand::Numbered && O.Kind != Operand::Name)
    return nullptr;
  if (auto Entry = Written.find(keyOf(O)); Entry != Written.end())
    return Entry->second;
  if (O.Kind == Operand::Name)
    return Assembly.getModule()->getNamedGlobal(O.Text);
  Value *Input = ptx::inputOf(Assembly, O.Number);
  auto *Cast = dyn_cast_or_null<PtrToIntOperator>(Input);
  return Cast && Cast->getType()->isIntegerTy(64) ? Cast->getPointerOperand() : Input;
}

Value *PtxRegisters::predicate(const Operand &O) {
  Value *Held = valueOf(O);
  if (!Held || !Held->getType()->isIntegerTy(1))
    return nullptr;
  return O.IsNegated ? B.CreateNot(Held) : Held;
}

Value *PtxRegisters::integer(const Operand &O, unsigned Bits) {
  Value *Held = valueOf(O);
  if (!Held || !Held->getType()->isIntOrPtrTy())
    return nullptr;
  if (Held->getType()->isPointerTy())
    return B.CreatePtrToInt(Held, B.getIntNTy(Bits));
  // A narrower constant is printed with its sign, and a bool is held as 0 or 1.
  return B.CreateIntCast(Held, B.getIntNTy(Bits),
                         isa<Constant>(Held) && !Held->getType()->isIntegerTy(1));
}

Value *PtxRegisters::address(const Operand &O, bool IsConstantSpace) {
  Value *Total = O.Kind == Operand::Address ? sum(O.Parts, 64) : nullptr;
  if (!Total || Total->getType()->isPointerTy())
    return Total;
  return IsConstantSpace ? nullptr : B.CreateIntToPtr(Total, B.getPtrTy(Generic));
}

} // namespace gpumemprof::device
