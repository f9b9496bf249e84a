// Searches the few basic blocks between a branch and its join.
#include "host/Paths.h"

#include "host/Accesses.h"

using namespace llvm;

namespace gpumemprof::host {

bool hasBarrier(BasicBlock::iterator From, BasicBlock::iterator To) {
  return std::any_of(From, To, isBarrier);
}

static bool isClear(BasicBlock *From, BasicBlock *To, const LoopInfo &Loops,
                    SmallPtrSetImpl<BasicBlock *> &Done, unsigned Depth) {
  for (BasicBlock *Next : successors(From)) {
    if (Loops.getLoopFor(Next) != Loops.getLoopFor(To) || Loops.isLoopHeader(Next))
      return false;
    if (Next == To || Done.contains(Next))
      continue;
    if (Depth + Done.size() > MaxPathBlocks || hasBarrier(Next->begin(), Next->end()) ||
        !isClear(Next, To, Loops, Done, Depth + 1))
      return false;
    Done.insert(Next);
  }
  return true;
}

bool pathsAreClear(BasicBlock *From, BasicBlock *To, const LoopInfo &Loops) {
  SmallPtrSet<BasicBlock *, MaxPathBlocks> Done;
  return isClear(From, To, Loops, Done, 0);
}

} // namespace gpumemprof::host
