// Finds a device function's accesses to memory that may be a buffer, and their base pointers.
#pragma once

#include "abi/device_counters.h"
#include "abi/kernel_plan.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Instruction.h"

#include <optional>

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
  unsigned Number = 0;           // In the module's Sources.
  // If not empty, the address is in one of these.
  llvm::SmallVector<const llvm::GlobalVariable *, 1> SharedVariables = {};

  // The object is a symbol or a pointer that the kernel was given, and the access happens whenever its block
  // runs. Then that pointer and the block's count say all.
  bool IsTraced = false;

  // See gpu_key_field.
  uint64_t site() const;
};

struct FunctionAccesses {
  llvm::SmallVector<Access> Counted;
  llvm::SmallVector<llvm::Instruction *>
      Opaque; // May touch any buffer, in a way that is not known.

  bool empty() const { return Counted.empty() && Opaque.empty(); }
};

bool isKernel(const llvm::Function &F);

// Whether the instruction ends its work-item without a return.
bool endsWorkItem(const llvm::Instruction &I);

// Where in a kernel's arguments the value is, if it is an argument or a fixed member of one.
std::optional<gpu_base> findInArguments(const llvm::Value *V);

// Whether findAccesses would find any. It leaves the function as it is.
bool hasAccesses(llvm::Function &F, bool WithShared);

// Adds instructions where an address has to be computed, as for a vector's element.
FunctionAccesses findAccesses(llvm::Function &F, bool WithShared);

} // namespace gpumemprof::device
