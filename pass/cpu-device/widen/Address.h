// Takes a varying address apart, for the loads and stores of library/access.h.
#pragma once

#include "widen/Divergence.h"

namespace gpumemprof::cpu {

// A pointer or a signed integer, times a constant.
struct Term {
  llvm::Value *Factor;
  int64_t Scale;
};

// The address is the sum of the uniform terms and of the index.
struct Address {
  llvm::SmallVector<Term> Uniform;
  Term Index;              // A pointer, an i64 or an i32.
  bool IsUnsigned = false; // Of an i32.
};

Address takeApart(llvm::Value *Pointer, const Divergence &Lanes);

} // namespace gpumemprof::cpu
