// The code that a call on a path gets.
#pragma once

#include "paths/Matcher.h"

#include "llvm/IR/InstrTypes.h"

namespace gpumemprof::paths {

// The thread's state has taken the step while the call runs, however the call ends.
void emitStepAround(llvm::CallBase &Call, const Step &Taken, llvm::StringRef StateName);

// For setjmp: the state is the same after each of its returns.
void emitRestoreAfter(llvm::CallBase &Call, llvm::StringRef StateName);

bool callsPlainNew(const llvm::CallBase &Call);

// Replaces such a call with one of the form that takes a hint.
void emitHintedNew(llvm::CallBase &Call, const Step &Taken);

} // namespace gpumemprof::paths
