// Works out what inline PTX does to global and constant memory.
#pragma once

#include "abi/device_counters.h"

#include "llvm/IR/InstrTypes.h"

namespace gpumemprof::device {

struct PtxAccess {
  gpu_access_kind Kind;
  llvm::Value *Address = nullptr; // Null in an opaque one that may reach any buffer.
  uint64_t Bytes = 0;
  llvm::Value *Length = nullptr; // For a bulk copy or one whose size varies, in place of Bytes.
  llvm::Value *Active = nullptr; // Whether it happens, if it has a guard.
};

// Whether findPtxAccesses may find any.
bool ptxHasAccesses(const llvm::CallBase &Assembly);

// Adds the instructions that compute addresses, lengths and guards before the call.
llvm::SmallVector<PtxAccess> findPtxAccesses(llvm::CallBase &Assembly);

} // namespace gpumemprof::device
