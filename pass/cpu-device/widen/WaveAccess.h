// Writes a load or a store for all lanes at once, as a call to library/access.h.
#pragma once

#include "widen/Frame.h"

namespace gpumemprof::cpu {

// For a load, it returns the array that has the values. That is good until memory is next written.
llvm::Value *emitWaveAccess(Frame &F, llvm::Instruction &Access);

} // namespace gpumemprof::cpu
