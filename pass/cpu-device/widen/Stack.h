// Works out how much stack the functions of a widened module need.
#pragma once

#include "widen/Widen.h"

namespace gpumemprof::cpu {

void measureStacks(const llvm::Module &M, WideModule &Wide);

} // namespace gpumemprof::cpu
