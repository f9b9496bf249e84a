// Emits the calls into the runtime of naive and detail builds.
#pragma once

#include "host/Groups.h"

namespace gpumemprof::host {

void emitNaiveCalls(llvm::ArrayRef<Access> Accesses);
void emitDetailCalls(llvm::ArrayRef<Group> Groups);

} // namespace gpumemprof::host
