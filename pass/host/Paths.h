// Tells whether an object can be freed on the way from one basic block to a later one.
#pragma once

#include "llvm/Analysis/LoopInfo.h"

namespace gpumemprof::host {

// How far a search goes.
constexpr unsigned MaxPathBlocks = 16;

bool hasBarrier(llvm::BasicBlock::iterator From, llvm::BasicBlock::iterator To);

// Whether all paths from the end of `From` are short, and pass no loop header and no barrier before
// they come to `To`. A path that ends first is clear too.
bool pathsAreClear(llvm::BasicBlock *From, llvm::BasicBlock *To, const llvm::LoopInfo &Loops);

} // namespace gpumemprof::host
