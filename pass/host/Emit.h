// Writes the code that counts.
#pragma once

#include "host/Merge.h"

namespace gpumemprof::host {

// Inline adds, with one lookup for as many of an object's adds as it can serve.
void emitAdds(llvm::Function &F, llvm::MutableArrayRef<Add> Adds);

// A call to the runtime before each access.
void emitNaiveCalls(llvm::ArrayRef<Access> Accesses);
void emitDetailCalls(llvm::ArrayRef<Access> Accesses);

} // namespace gpumemprof::host
