// The source location of the calls that the pass adds for an instruction.
#pragma once

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Function.h"

namespace gpumemprof {

// That of `I`, or else line 0 of its function. A call with none cannot be inlined, and would be shown
// at the line of whatever code comes before it.
inline llvm::DebugLoc locationFor(const llvm::Instruction &I) {
  llvm::DISubprogram *Scope = I.getFunction()->getSubprogram();
  if (I.getDebugLoc() || !Scope)
    return I.getDebugLoc();
  return llvm::DILocation::get(I.getContext(), 0, 0, Scope);
}

} // namespace gpumemprof
