// Adds the code that counts one device function's accesses.
#pragma once

#include "device/Accesses.h"
#include "device/Library.h"
#include "device/Passes.h"

namespace gpumemprof::device {

void addCounters(llvm::Function &F, const FunctionAccesses &Accesses, Options Chosen, Library &Lib);

} // namespace gpumemprof::device
