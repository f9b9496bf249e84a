// The registers of one piece of inline PTX, and how operands read and write them.
#pragma once

#include "Library.h"
#include "common/Ptx.h"

#include "llvm/ADT/StringMap.h"

namespace gpumemprof::cpu {

// Each register is a local variable, which a later step turns into plain values.
using RegisterScope = llvm::StringMap<llvm::AllocaInst *>;

class Registers {
public:
  // `Inputs` has what $0, $1 and so on start with, or null. The first ones are the call's results.
  // What is declared outside any braces goes into `OfFunction`.
  Registers(llvm::CallInst &Call, llvm::ArrayRef<llvm::Value *> Inputs, RegisterScope &OfFunction,
            llvm::IRBuilder<> &B, Library &Lib);

  void openScope() { Scopes.emplace_back(); }
  void closeScope();
  void declare(llvm::StringRef Name, llvm::Type *T);

  // Null if the operand names nothing that is known.
  llvm::Value *read(const ptx::Operand &From, llvm::Type *T);
  // The same, in the type that it has.
  llvm::Value *readAsItIs(const ptx::Operand &From);

  // A wider register is filled up with zeros. Returns false if the operand is no register.
  bool write(const ptx::Operand &To, llvm::Value *New);
  unsigned widthOf(const ptx::Operand &Register);

  // The flag of add.cc and its kin.
  ptx::Operand carry();

  // What the call returns, or null.
  llvm::Value *results();

  // While this is set, a write happens only in the lanes where it holds.
  llvm::Value *Guard = nullptr;

private:
  llvm::AllocaInst *newLocal(llvm::Type *T);
  llvm::AllocaInst *find(const ptx::Operand &Register);
  llvm::Value *readVector(const ptx::Operand &From, llvm::Type *T);
  bool writeVector(const ptx::Operand &To, llvm::Value *New);

  llvm::CallInst &Call;
  llvm::SmallVector<llvm::AllocaInst *> Numbered;
  RegisterScope &OfFunction;
  llvm::SmallVector<RegisterScope, 2> Scopes;
  llvm::IRBuilder<> &B;
  Library &Lib;
};

inline llvm::SmallVector<llvm::Type *> resultTypesOf(const llvm::CallInst &Call) {
  if (auto *Several = llvm::dyn_cast<llvm::StructType>(Call.getType()))
    return llvm::SmallVector<llvm::Type *>(Several->elements());
  return llvm::SmallVector<llvm::Type *>(!Call.getType()->isVoidTy(), Call.getType());
}

} // namespace gpumemprof::cpu
