// Merges the accesses to each object into as few adds as can be made before it may be freed.
#pragma once

#include "host/Accesses.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/PassManager.h"
#include "llvm/IR/ValueHandle.h"

namespace gpumemprof::host {

// Adds `Count` to the object's counters just before `Before`.
struct Add {
  llvm::Instruction *Before;
  llvm::Value *Address; // One that was accessed, because a base pointer may lie outside its object.
  llvm::WeakTrackingVH Count;
  llvm::Value *Object; // Null if the add cannot be merged with others.

  uint64_t constantCount() const { return llvm::cast<llvm::ConstantInt>(Count)->getZExtValue(); }
};

// It may add blocks, and leaves the function's analyses invalid.
llvm::SmallVector<Add> mergeAccesses(llvm::Function &F, llvm::ArrayRef<Access> Accesses,
                                     llvm::FunctionAnalysisManager &Analyses);

// The step of mergeAccesses that takes adds out of innermost loops. Their counts must be constants.
void mergeInLoops(llvm::Function &F, llvm::SmallVector<Add> &Adds,
                  llvm::FunctionAnalysisManager &Analyses);

// For detail builds: sets Access::Stride where it can.
void findStrides(llvm::Function &F, llvm::MutableArrayRef<Access> Accesses,
                 llvm::FunctionAnalysisManager &Analyses);

} // namespace gpumemprof::host
