// One PTX instruction while it is turned into IR, and the tables of those that can be.
#pragma once

#include "ptx/Registers.h"

namespace gpumemprof::cpu {

// A type such as s32 or f16x2.
struct PtxType {
  llvm::Type *Element; // An integer for the types that start with b, s or u.
  unsigned Count;      // 2 for a pair in one register.
  bool IsSigned;

  unsigned bits() const { return Count * Element->getPrimitiveSizeInBits(); }
  bool isFloat() const { return Element->isFloatingPointTy(); }
  llvm::Type *whole() const {
    return Count == 1 ? Element : llvm::IntegerType::get(Element->getContext(), bits());
  }
};

// What an instruction's code does not take of its modifiers is not understood, and stops the build.
class Operation {
public:
  Operation(const ptx::Statement &Text, llvm::CallInst &Call, Registers &Regs, llvm::IRBuilder<> &B,
            Library &Lib)
      : Opcode(Text.Opcode), Operands(Text.Operands), Modifiers(Text.Modifiers), Regs(Regs), B(B),
        Lib(Lib), Text(Text.Text), Call(Call) {}

  bool take(llvm::StringRef Modifier);
  // The first of these that the instruction has, or "".
  llvm::StringRef takeOneOf(std::initializer_list<llvm::StringRef> Choices);
  PtxType takeType();
  bool hasFloatType() const;
  void takeAll() { Modifiers.clear(); }

  const ptx::Operand &operand(unsigned Index) const;
  llvm::Value *read(const ptx::Operand &From, llvm::Type *T);
  llvm::Value *in(unsigned Index, llvm::Type *T) { return read(operand(Index), T); }
  llvm::Value *word(unsigned Index) { return in(Index, B.getInt32Ty()); }
  // One of a pair, or the only one.
  llvm::Value *element(unsigned Index, PtxType T, unsigned Which);

  void write(const ptx::Operand &To, llvm::Value *New, bool IsSigned = false);
  void out(llvm::Value *New, bool IsSigned = false) { write(operand(0), New, IsSigned); }
  // For a first operand that may be `a|b`.
  void outPair(llvm::Value *First, llvm::Value *Second);
  // Writes `Count` values into the first operand, the first in the low bits.
  void outEach(unsigned Count, llvm::function_ref<llvm::Value *(unsigned)> Compute);

  llvm::Value *callLibrary(const llvm::Twine &Name, llvm::ArrayRef<llvm::Value *> Args = {});

  [[noreturn]] void refuse() const;
  void require(bool Condition) const {
    if (!Condition)
      refuse();
  }

  const llvm::StringRef Opcode;
  const llvm::ArrayRef<ptx::Operand> Operands;
  llvm::SmallVector<llvm::StringRef, 4> Modifiers;
  Registers &Regs;
  llvm::IRBuilder<> &B;
  Library &Lib;

private:
  llvm::StringRef Text;
  llvm::CallInst &Call;
};

// Null if the opcode is not of that family. Those of the first two have no effect but on registers.
using Emitter = void (*)(Operation &);
Emitter integerEmitter(llvm::StringRef Opcode);
Emitter floatEmitter(llvm::StringRef Opcode);
Emitter memoryEmitter(llvm::StringRef Opcode);
Emitter warpEmitter(llvm::StringRef Opcode);

// These take integers and floats alike.
void emitConversion(Operation &Op);
void emitComparison(Operation &Op);
llvm::CmpInst::Predicate takeRelation(Operation &Op, PtxType T);

// The nearest value that `To` can hold, in a wider type than either.
llvm::Value *clampInteger(llvm::IRBuilder<> &B, llvm::Value *V, PtxType From, PtxType To);

} // namespace gpumemprof::cpu
