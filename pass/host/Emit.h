// Emits the code that counts accesses.
#pragma once

#include "host/Merge.h"

namespace gpumemprof::host {

// Emits the adds inline. As many adds of an object as possible share one lookup.
void emitAdds(llvm::Function &F, llvm::MutableArrayRef<Add> Adds);

// A call to the runtime before each access.
void emitNaiveCalls(llvm::ArrayRef<Access> Accesses);
void emitDetailCalls(llvm::ArrayRef<Access> Accesses);

} // namespace gpumemprof::host
