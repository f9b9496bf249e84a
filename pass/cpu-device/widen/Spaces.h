// Through which memory one lane's access may be seen by another lane.
#pragma once

#include "Retarget.h"

#include "llvm/IR/Operator.h"

namespace gpumemprof::cpu {

enum SpaceSet : unsigned { NoSpace = 0, SharedSpace = 1, GlobalSpace = 2, AnySpace = 3 };

inline SpaceSet spacesOf(const llvm::Value *Pointer) {
  switch (Pointer->getType()->getPointerAddressSpace()) {
  case Private:
  case ReadOnly:
    return NoSpace;
  case Shared:
    return SharedSpace;
  case Global:
    return GlobalSpace;
  default:
    if (llvm::isa<llvm::AllocaInst>(Pointer))
      return NoSpace;
    if (llvm::isa<llvm::GEPOperator, llvm::AddrSpaceCastOperator>(Pointer))
      return spacesOf(llvm::cast<llvm::User>(Pointer)->getOperand(0));
    return AnySpace;
  }
}

} // namespace gpumemprof::cpu
