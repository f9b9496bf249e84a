// Calls into the bitcode that is built from library/, and links what was called.
#pragma once

#include "Retarget.h"

#include "llvm/IR/Module.h"

namespace gpumemprof::cpu {

// The names of the library's BUILTIN functions start with this.
constexpr llvm::StringLiteral BuiltinPrefix = "__cpu_library_";

// Gives a value another type with the same bits, cut or filled up with zeros.
llvm::Value *reinterpret(llvm::IRBuilder<> &B, llvm::Value *V, llvm::Type *To);

class Library {
public:
  Library(llvm::Module &M, const Device &Target);

  bool has(const llvm::Twine &Name) const;
  llvm::ArrayRef<llvm::Type *> parametersOf(llvm::StringRef Name) const;

  // The arguments are reinterpreted as the function's parameters.
  llvm::CallInst *call(llvm::IRBuilder<> &B, const llvm::Twine &Name,
                       llvm::ArrayRef<llvm::Value *> Args);

  // Brings in the functions that were called, and inlines the builtins. It ends the library's use.
  void link();

private:
  llvm::Module &M;
  std::unique_ptr<llvm::Module> Bitcode;
  llvm::SmallVector<llvm::CallInst *> BuiltinCalls;
};

} // namespace gpumemprof::cpu
