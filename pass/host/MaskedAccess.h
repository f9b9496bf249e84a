// Describes a vector load or store in which a mask says which lanes take part.
#pragma once

#include "llvm/IR/DerivedTypes.h"
#include "llvm/IR/Value.h"

namespace gpumemprof::host {

struct MaskedAccess {
  // A vector with each lane's address, or one pointer to consecutive elements.
  llvm::Value *Addresses;
  llvm::Value *Mask; // A vector of i1.
  llvm::Type *Element;
};

inline unsigned laneCount(llvm::Value *Vector) {
  return llvm::cast<llvm::FixedVectorType>(Vector->getType())->getNumElements();
}

} // namespace gpumemprof::host
