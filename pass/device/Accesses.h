// Finds a device function's accesses to memory that may be a buffer, and their base pointers.
#pragma once

#include "abi/device_counters.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Instruction.h"

namespace gpumemprof::device {

struct Access {
  llvm::Instruction *At;
  llvm::Value *Address;
  gpu_access_kind Kind;
  uint64_t Bytes;
  uint64_t Count = 1;            // More for a short memcpy or memset.
  llvm::Value *Length = nullptr; // For a long one, in place of Bytes and Count.
  llvm::Value *Active = nullptr; // For an element of a masked access, whether it happens.
  llvm::Value *Object = nullptr; // What the address was computed from.

  // The object is a pointer that the kernel was given, so it is the same in all lanes.
  bool HasKernelBase = false;

  // What the access adds to its buffer's row: the count, then any extra bytes.
  struct Addend {
    unsigned Cell;
    uint64_t Amount;
  };
  llvm::SmallVector<Addend, 2> addends() const;
};

struct FunctionAccesses {
  llvm::SmallVector<Access> Counted;
  llvm::SmallVector<llvm::Instruction *> Opaque; // May touch a buffer in a way that is not known.
};

bool isKernel(const llvm::Function &F);

// Adds instructions where the address of a vector's element has to be computed.
FunctionAccesses findAccesses(llvm::Function &F);

} // namespace gpumemprof::device
