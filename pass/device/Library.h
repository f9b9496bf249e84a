// Links the counting library (library/library.c) into a device module, and calls it.
#pragma once

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace gpumemprof::device {

class Library {
public:
  explicit Library(llvm::Module &M);

  // Calls ENTRY(Name). Integers are resized and pointers cast to fit its parameters.
  llvm::Value *call(llvm::IRBuilder<> &B, llvm::StringRef Name, llvm::ArrayRef<llvm::Value *> Args);

  // Inlines the calls made so far, but for those in unoptimised functions.
  void inlineCalls();
  void dropUnused();

private:
  llvm::Module &M;
  llvm::SmallVector<llvm::Function *> Functions;
  llvm::SmallVector<llvm::CallInst *> Calls;
};

} // namespace gpumemprof::device
