// Where a kernel's arguments lie when they are packed in one buffer.
#pragma once

#include "abi/kernel_plan.h"

#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Function.h"

namespace gpumemprof {

// The type of a struct argument, which the kernel gets a pointer to. Null for any other.
inline llvm::Type *structTypeOf(const llvm::Argument &Parameter) {
  return Parameter.hasByValAttr() ? Parameter.getParamByValType() : Parameter.getParamByRefType();
}

inline llvm::SmallVector<gpu_argument> layOutArguments(const llvm::Function &Kernel) {
  const llvm::DataLayout &Layout = Kernel.getDataLayout();
  llvm::SmallVector<gpu_argument> Arguments;
  uint32_t End = 0;
  for (const llvm::Argument &Parameter : Kernel.args()) {
    llvm::Type *Struct = structTypeOf(Parameter), *T = Struct ? Struct : Parameter.getType();
    llvm::MaybeAlign Stated = Struct ? Parameter.getParamAlign() : llvm::MaybeAlign();
    uint32_t Offset = llvm::alignTo(End, Layout.getValueOrABITypeAlignment(Stated, T));
    Arguments.push_back({Offset, uint32_t(Layout.getTypeAllocSize(T))});
    End = Offset + Arguments.back().bytes;
  }
  return Arguments;
}

} // namespace gpumemprof
