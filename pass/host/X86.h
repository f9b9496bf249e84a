// All that the host pass knows about x86: the counter lookup's assembly, and x86's own intrinsics.
#pragma once

#include "host/MaskedAccess.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

#include <optional>

namespace gpumemprof::host::x86 {

// Returns a pointer to the counter for `Address`. `Table` is the thread's table of chunks.
llvm::Value *emitLookUp(llvm::IRBuilder<> &B, llvm::Value *Table, llvm::Value *Address);

// Adds `Count` to the counter for `Address`.
void emitLookUpAndAdd(llvm::IRBuilder<> &B, llvm::Value *Table, llvm::Value *Address,
                      llvm::Value *Count);

// Returns the counter that `Cache` holds. If that is null, it first looks `Address` up and stores
// the result there.
llvm::Value *emitCachedLookUp(llvm::IRBuilder<> &B, llvm::Value *Address, llvm::AllocaInst *Cache);

// The lanes of one of x86's masked loads, stores, gathers and scatters.
std::optional<MaskedAccess> asMaskedAccess(llvm::IRBuilder<> &B, llvm::IntrinsicInst &Call);

// Whether it is lddqu, which loads its whole result from its first operand.
bool isUnalignedLoad(const llvm::IntrinsicInst &Call);

} // namespace gpumemprof::host::x86
