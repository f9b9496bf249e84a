// For detail builds: finds the accesses that one call can tell of. See abi/access_groups.h.
#pragma once

#include "host/Accesses.h"

#include "llvm/IR/PassManager.h"

namespace gpumemprof::host {

struct Member {
  const Access *Of;
  int64_t Offset; // From the group's address.
};

struct Group {
  llvm::Instruction *Before;
  llvm::Value *Address; // That of its first member, in the first turn if it is in a loop.
  llvm::SmallVector<Member, 2> Members;
  // Both are set if the call comes before a loop, and is for all of its turns.
  llvm::Value *StepBytes = nullptr, *Turns = nullptr;
};

// It may add blocks.
llvm::SmallVector<Group, 0> findGroups(llvm::Function &F, llvm::ArrayRef<Access> Accesses,
                                       llvm::FunctionAnalysisManager &Analyses);

// A group for each access.
llvm::SmallVector<Group, 0> singleGroups(llvm::ArrayRef<Access> Accesses);

} // namespace gpumemprof::host
