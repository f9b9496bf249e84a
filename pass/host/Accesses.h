// Finds a host function's accesses to memory that may be on the heap, and the objects they go to.
#pragma once

#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"

namespace gpumemprof::host {

// How finely a function's accesses must be told apart.
enum class Precision {
  Object,  // By the object that they go to.
  Address, // By address, because a pool may be carving up any object, even a static one.
  Site,    // By instruction, for detail builds.
  Call,    // Not merged at all: each access and each copy becomes a call.
};

struct Access {
  llvm::Instruction *At;
  llvm::Value *Address;
  unsigned Kinds; // ABI_READ and ABI_WRITE.
  uint64_t Bytes;
  uint64_t Count = 1;            // A short copy counts once for each 8 bytes.
  llvm::Value *Active = nullptr; // A masked access's count. When it is 0, Address is null.

  // The pointer that Address is derived from. Accesses that share it go to the same object, until
  // the instruction that computes it runs again.
  llvm::Value *Object = nullptr;
};

// Returns the accesses block by block, in the order of their instructions. It also turns long
// copies into calls to the runtime, and keeps the code generator from adding or removing the calls
// to libc that the runtime counts.
llvm::SmallVector<Access> findAccesses(llvm::Function &F, const llvm::DominatorTree &Dominators,
                                       Precision Wanted);

// Whether an object may be freed, or the function left, once `I` has begun.
bool isBarrier(const llvm::Instruction &I);

} // namespace gpumemprof::host
