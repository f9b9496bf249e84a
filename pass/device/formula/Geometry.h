// Recognises the ways in which a kernel learns its ids and the launch's sizes.
#pragma once

#include "llvm/IR/Instructions.h"

#include <optional>

namespace gpumemprof::device {

struct Geometry {
  enum Quantity { ItemId, GroupId, GroupSize, GroupCount, GridSize, Zero };
  Quantity What;
  unsigned Axis;
};

std::optional<Geometry> geometryOfCall(const llvm::CallInst &Call);

// For a load of `Bits` bits at `Offset` from the pointer `Start`.
std::optional<Geometry> geometryAt(const llvm::Value *Start, int64_t Offset, unsigned Bits);

} // namespace gpumemprof::device
