// Recognises the instructions that access one value in memory: loads, stores and atomics.
#pragma once

#include "llvm/IR/Instructions.h"

#include <optional>

namespace gpumemprof {

struct PlainAccess {
  enum Operation { Read, Write, AtomicUpdate };

  Operation Kind;
  llvm::Value *Address;
  llvm::Type *ValueType;
};

inline std::optional<PlainAccess> asPlainAccess(llvm::Instruction &I) {
  using namespace llvm;
  if (auto *Load = dyn_cast<LoadInst>(&I))
    return PlainAccess{PlainAccess::Read, Load->getPointerOperand(), Load->getType()};
  if (auto *Store = dyn_cast<StoreInst>(&I))
    return PlainAccess{PlainAccess::Write, Store->getPointerOperand(),
                       Store->getValueOperand()->getType()};
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I))
    return PlainAccess{PlainAccess::AtomicUpdate, I.getOperand(0), I.getOperand(1)->getType()};
  return std::nullopt;
}

} // namespace gpumemprof
