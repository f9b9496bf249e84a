// The variables of a device module whose accesses are counted.
#pragma once

#include "device/Sources.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"

namespace gpumemprof::device {

// The same on amdgcn and nvptx.
enum AddressSpace { Generic = 0, Global = 1, Shared = 3, ReadOnly = 4, BufferFatPointer = 7 };

// A __device__ or __constant__ variable of the program's, and none that the compiler made.
bool isSymbol(const llvm::Value *V);
bool isSharedVariable(const llvm::Value *V);

using VariableSet = llvm::SmallSetVector<const llvm::GlobalVariable *, 4>;

class Variables {
public:
  // Make it before the module has clones.
  explicit Variables(const llvm::Module &M);

  uint32_t indexOf(const llvm::GlobalVariable &Symbol);

  // An array of gpu_variable: the module's symbols, and then these.
  llvm::SmallVector<llvm::Constant *> describe(const VariableSet &SharedOnes,
                                               Sources &Places) const;

private:
  VariableSet Symbols, Escaping;
};

// For a pointer into one of these shared variables: the addresses that stand for that variable and
// for the pointer. See GPU_SHARED_ADDRESSES.
std::pair<llvm::Value *, llvm::Value *>
standInAddresses(llvm::IRBuilder<> &B, llvm::Value *Pointer,
                 llvm::ArrayRef<const llvm::GlobalVariable *> Candidates);

} // namespace gpumemprof::device
