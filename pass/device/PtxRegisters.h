// Follows the registers of one piece of inline PTX, as far as addresses and guards need them: it
// repeats their moves, sums and comparisons in IR, before the assembly.
#pragma once

#include "common/Ptx.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/IRBuilder.h"

namespace gpumemprof::device {

class PtxRegisters {
public:
  PtxRegisters(llvm::CallBase &Assembly, llvm::ArrayRef<ptx::Statement> All);

  // Then a statement may run any number of times, and no register that one writes is known.
  bool hasBranches() const { return HasBranches; }

  // Takes the next statement's effect.
  void run(const ptx::Statement &S);

  // Each is null if the operand's value is not known, or is not of that kind.
  llvm::Value *predicate(const ptx::Operand &O);
  llvm::Value *integer(const ptx::Operand &O, unsigned Bits);
  llvm::Value *address(const ptx::Operand &O, bool IsConstantSpace);

private:
  llvm::Value *valueOf(const ptx::Operand &O);
  llvm::Value *resultOf(const ptx::Statement &S);
  llvm::Value *compare(const ptx::Statement &S, unsigned Bits);
  llvm::Value *sum(llvm::ArrayRef<ptx::Operand> Terms, unsigned Bits);
  void set(const ptx::Operand &Target, llvm::Value *New);

  llvm::CallBase &Assembly;
  llvm::IRBuilder<> B;
  bool HasBranches;
  llvm::StringMap<llvm::Value *> Written; // Null where the value is not known.
  llvm::SmallVector<llvm::SmallVector<ptx::Operand>> DeclaredInScopes;
};

} // namespace gpumemprof::device
