// Parses the text of inline PTX into statements. It knows the syntax, and no instruction's meaning.
#pragma once

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstrTypes.h"

#include <optional>
#include <vector>

namespace gpumemprof::ptx {

struct Operand {
  enum Form : uint8_t {
    Numbered, // $2, an operand of the call; see inputOf. Number is 2.
    Name,     // A declared register, %laneid, %tid.x, a label, a variable, or the sink _.
    Integer,  // Number has it in two's complement.
    Single,   // 0f3F800000. Number has the bits.
    Double,   // 0d3FF0000000000000 or 1.0. Number has the bits.
    Address,  // [a+4]. The parts are to be added up.
    Indexed,  // [a, {x, y}], as for a texture or a tensor.
    Vector,   // {a, b}
    Pair,     // a|p
    List,     // (a, b), as in a call.
  };

  Form Kind = Name;
  bool IsNegated = false; // !p
  uint64_t Number = 0;    // For a name declared as r<4>, 4.
  llvm::StringRef Text;
  std::vector<Operand> Parts;
};

// In `@p ld.global.u32 a, [b];` the opcode is "ld" and the modifiers are "global" and "u32". In
// `.reg .pred p, q;` they are "reg" and "pred". A label's name is its opcode.
struct Statement {
  enum Form : uint8_t { Instruction, Directive, Label, OpenScope, CloseScope };

  Form Kind = Instruction;
  std::optional<Operand> Guard;
  llvm::StringRef Opcode;
  llvm::SmallVector<llvm::StringRef, 4> Modifiers;
  std::vector<Operand> Operands;
  llvm::StringRef Text;

  bool has(llvm::StringRef Modifier) const { return llvm::is_contained(Modifiers, Modifier); }
};

// The width of a type such as "u32", "bf16x2" or "pred", or 0 if the modifier is no type.
inline unsigned bitsOf(llvm::StringRef Modifier) {
  if (Modifier == "pred")
    return 1;
  unsigned Lanes = Modifier.consume_back("x2") ? 2 : 1, Bits = 0;
  for (llvm::StringRef Prefix : {"bf", "tf", "b", "f", "s", "u"})
    if (Modifier.consume_front(Prefix))
      return Modifier.getAsInteger(10, Bits) ? 0 : Lanes * Bits;
  return 0;
}

// What $Number holds when the assembly starts, or null if it is only an output. Outputs come first,
// and each has the index in the call's result that it has here.
inline llvm::Value *inputOf(const llvm::CallBase &Call, unsigned Number) {
  auto Constraints = llvm::cast<llvm::InlineAsm>(Call.getCalledOperand())->ParseConstraints();
  if (Number < Constraints.size() && Constraints[Number].hasMatchingInput())
    Number = Constraints[Number].MatchingInput;
  if (Number >= Constraints.size() || !Constraints[Number].hasArg())
    return nullptr;
  return Call.getArgOperand(llvm::count_if(llvm::ArrayRef(Constraints).take_front(Number),
                                           [](const auto &Each) { return Each.hasArg(); }));
}

class Parser {
public:
  explicit Parser(llvm::StringRef Text) : Rest(Text) {}

  std::optional<std::vector<Statement>> statements() {
    std::vector<Statement> All;
    for (skipSpace(); !Rest.empty() && !Failed; skipSpace())
      if (!take(";"))
        All.push_back(statement());
    return Failed ? std::nullopt : std::optional(std::move(All));
  }

private:
  void skipSpace() {
    for (Rest = Rest.ltrim(); Rest.starts_with("//") || Rest.starts_with("/*"); Rest = Rest.ltrim())
      Rest = Rest.drop_front(2).split(Rest[1] == '/' ? "\n" : "*/").second;
  }

  bool take(llvm::StringRef Token) {
    skipSpace();
    return Rest.consume_front(Token);
  }

  void expect(llvm::StringRef Token) { Failed |= !take(Token); }

  llvm::StringRef since(const char *Start) const { return {Start, size_t(Rest.data() - Start)}; }

  // LLVM writes a dollar sign as $$, and a number that is unique to the assembly as ${:uid}.
  llvm::StringRef word() {
    skipSpace();
    const char *Start = Rest.data();
    do
      Rest = Rest.drop_while([](char C) { return llvm::isAlnum(C) || C == '_' || C == '%'; });
    while (Rest.consume_front("::") || Rest.consume_front("$$") || Rest.consume_front("${:uid}"));
    Failed |= Rest.data() == Start;
    return since(Start);
  }

  Statement statement() {
    Statement New;
    const char *Start = Rest.data();
    if (take("{"))
      New.Kind = Statement::OpenScope;
    else if (take("}"))
      New.Kind = Statement::CloseScope;
    else
      fillIn(New);
    New.Text = since(Start).rtrim();
    return New;
  }

  void fillIn(Statement &New) {
    if (take("@"))
      New.Guard = term();
    if (take("."))
      New.Kind = Statement::Directive;
    New.Opcode = word();
    if (take(":")) {
      New.Kind = Statement::Label;
      return;
    }
    while (take(".")) {
      New.Modifiers.push_back(word());
      if (New.Kind == Statement::Directive && New.Modifiers.back() == "align")
        word();
    }
    if (!Rest.empty() && !Rest.starts_with(";"))
      New.Operands = operands();
    Failed |= !take(";") && !Rest.empty();
  }

  std::vector<Operand> operands() {
    std::vector<Operand> All;
    do
      All.push_back(operand());
    while (!Failed && take(","));
    return All;
  }

  Operand operand() {
    skipSpace();
    const char *Start = Rest.data();
    Operand New;
    if (take("[")) {
      New = bracketed();
    } else if (take("{")) {
      New = group(Operand::Vector, operands());
      expect("}");
    } else if (take("(")) {
      New = group(Operand::List, {});
      if (!take(")")) {
        New.Parts = operands();
        expect(")");
      }
    } else {
      New = term();
    }
    if (take("|"))
      New = group(Operand::Pair, {New, term()});
    if (!New.Parts.empty())
      New.Text = since(Start).rtrim();
    return New;
  }

  static Operand group(Operand::Form Kind, std::vector<Operand> Parts) {
    return {Kind, false, 0, "", std::move(Parts)};
  }

  Operand bracketed() {
    Operand New = group(Operand::Address, {term()});
    for (skipSpace(); !Failed && (Rest.starts_with("-") || take("+")); skipSpace())
      New.Parts.push_back(term());
    if (take(",")) {
      New.Kind = Operand::Indexed;
      llvm::append_range(New.Parts, operands());
    }
    expect("]");
    return New;
  }

  Operand term() {
    Operand New;
    New.IsNegated = take("!");
    bool HasMinus = take("-");
    skipSpace();
    const char *Start = Rest.data();
    if (Rest.starts_with("$") && !Rest.starts_with("$$")) {
      numbered(New);
    } else {
      // The dot of %tid.x, of 1.5, or of a selector of bytes.
      do
        word();
      while (Rest.consume_front("."));
    }
    New.Text = since(Start);
    if (!Failed && llvm::isDigit(New.Text.front()))
      literal(New, HasMinus);
    else
      Failed |= HasMinus;
    if (New.Kind == Operand::Name && take("<")) {
      Failed |= word().getAsInteger(10, New.Number);
      expect(">");
    }
    if (New.Kind == Operand::Integer && take("*")) {
      Operand Factor = term();
      Failed |= Factor.Kind != Operand::Integer;
      New.Number *= Factor.Number;
    }
    return New;
  }

  void numbered(Operand &New) {
    New.Kind = Operand::Numbered;
    Rest = Rest.drop_front();
    bool HasBraces = Rest.consume_front("{");
    Failed |= Rest.consumeInteger(10, New.Number);
    if (HasBraces)
      Rest = Rest.split('}').second;
  }

  void literal(Operand &New, bool HasMinus) {
    llvm::StringRef Digits = New.Text;
    if (Digits.consume_front_insensitive("0f")) {
      New.Kind = Operand::Single;
      Failed |= Digits.getAsInteger(16, New.Number);
    } else if (Digits.consume_front_insensitive("0d")) {
      New.Kind = Operand::Double;
      Failed |= Digits.getAsInteger(16, New.Number);
    } else if (Digits.contains('.')) {
      double Value = 0;
      New.Kind = Operand::Double;
      Failed |= Digits.getAsDouble(Value);
      New.Number = llvm::bit_cast<uint64_t>(Value);
    } else {
      New.Kind = Operand::Integer;
      Failed |= Digits.rtrim('U').getAsInteger(0, New.Number);
    }
    if (HasMinus && New.Kind == Operand::Integer)
      New.Number = -New.Number;
    else if (HasMinus)
      New.Number ^= uint64_t{1} << (New.Kind == Operand::Single ? 31 : 63);
  }

  llvm::StringRef Rest;
  bool Failed = false;
};

// Nothing if the text has syntax that is not understood. The result points into the text.
inline std::optional<std::vector<Statement>> parse(llvm::StringRef Text) {
  return Parser(Text).statements();
}

} // namespace gpumemprof::ptx
