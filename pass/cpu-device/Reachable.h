// What a module's kernels and symbols use, directly or not.
#pragma once

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

namespace gpumemprof::cpu {

using GlobalSet = llvm::SmallSetVector<llvm::GlobalValue *, 16>;

// The roots, and all that they name.
inline GlobalSet reachableFrom(llvm::ArrayRef<llvm::GlobalValue *> Roots) {
  using namespace llvm;
  GlobalSet Found(Roots.begin(), Roots.end());
  SmallPtrSet<Constant *, 32> Seen;
  std::function<void(User &)> AddOperands = [&](User &Holder) {
    for (Value *Operand : Holder.operands()) {
      if (auto *Named = dyn_cast_or_null<GlobalValue>(Operand))
        Found.insert(Named);
      else if (auto *Inner = dyn_cast_or_null<Constant>(Operand);
               Inner && Seen.insert(Inner).second)
        AddOperands(*Inner);
    }
  };
  for (size_t Next = 0; Next < Found.size(); ++Next) {
    AddOperands(*Found[Next]);
    if (auto *F = dyn_cast<Function>(Found[Next]))
      for (Instruction &I : instructions(F))
        AddOperands(I);
  }
  return Found;
}

} // namespace gpumemprof::cpu
