// Makes the clones that count: of kernels, and of the functions that they call. The program's own
// functions stay as they are. A clone's last parameter is the launch's slot.
#pragma once

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Module.h"

namespace gpumemprof::device {

inline llvm::Value *slotOf(llvm::Function &Clone) {
  return Clone.getArg(Clone.arg_size() - 1);
}

// Takes away the launch bounds that limit an NVIDIA kernel's registers.
void liftRegisterBounds(llvm::Function &Kernel);

class Clones {
public:
  // `WithShared` is as for findAccesses.
  Clones(llvm::Module &M, bool WithShared);

  llvm::Function *cloneKernel(llvm::Function &Kernel, llvm::StringRef Suffix);
  // A kernel with a clone's name and parameters that does nothing.
  void addEmptyClone(llvm::Function &Kernel, llvm::StringRef Suffix);

  // Whether the program's function calls any that has accesses.
  bool callsCountedCode(llvm::Function &F) const;
  void redirectCalls(llvm::Function &Clone);

  // A device function's clone that has not been returned before, or null.
  llvm::Function *takeNewClone() { return New.empty() ? nullptr : New.pop_back_val(); }

  // Clones that this module defines in case no other does. They call the program's own function.
  llvm::ArrayRef<llvm::Function *> fallbacks() const { return Fallbacks; }

  // A call through a pointer becomes a direct call if it is to one of the module's functions.
  void resolvePointers(llvm::Function &Clone);

private:
  llvm::Function *cloneOf(llvm::Function &Callee);

  llvm::SetVector<llvm::Function *> NeedClones;
  llvm::SmallVector<llvm::Function *> AddressTaken, New, Fallbacks;
  llvm::DenseMap<llvm::Function *, llvm::Function *> Made;
};

} // namespace gpumemprof::device
