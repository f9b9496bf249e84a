// Merges the accesses to each object into as few adds as can be made before it may be freed.
#pragma once

#include "host/Accesses.h"

#include "llvm/Analysis/LoopInfo.h"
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

// Whether counts can stay in registers during the loop. A call may run for long, and would spill
// them anyway.
bool canHoldCounts(const llvm::Loop &L);

// Whether the loop has a cycle that is no loop, and so may run a block twice in a turn.
bool hasInnerCycle(llvm::Loop &L, llvm::LoopInfo &Loops);

} // namespace gpumemprof::host
