// Places the counters' lookups and adds.
#pragma once

#include "host/Merge.h"

namespace gpumemprof::host {

void emitAdds(llvm::Function &F, llvm::MutableArrayRef<Add> Adds);

} // namespace gpumemprof::host
