// Finds a host function's accesses to memory that may be on the heap, and the objects they go to.
#pragma once

#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"

namespace gpumemprof::host {

// What sets a function's accesses apart from one another.
enum class Precision {
  Object,  // Only which object they go to.
  Address, // Their addresses: a pool may be carving up any object, even a static one.
  Call,    // Each becomes a call, and so does each copy.
};

struct Access {
  llvm::Instruction *At;
  llvm::Value *Address;
  unsigned Kinds; // ABI_READ and ABI_WRITE.
  uint64_t Bytes;
  uint64_t Count = 1;            // More for a short copy.
  llvm::Value *Active = nullptr; // For masked accesses, in place of Count. If 0, Address is null.

  // Accesses with the same value here, on the same execution of it, go to the same object.
  llvm::Value *Object = nullptr;

  // Set if all that it does in a loop is known before the loop.
  struct {
    llvm::Instruction *Before;
    llvm::Value *First, *StepBytes, *Count;
  } Stride = {};
};

// In the order of their blocks' instructions. It turns long copies into calls to the runtime, and
// keeps the code generator from making or removing calls that the runtime counts.
llvm::SmallVector<Access> findAccesses(llvm::Function &F, const llvm::DominatorTree &Dominators,
                                       Precision Wanted);

// Whether an object may be freed, or the function left, once `I` has begun.
bool isBarrier(const llvm::Instruction &I);

} // namespace gpumemprof::host
