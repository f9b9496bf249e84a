// A kernel's plan as the pass makes it. runtime/abi/kernel_plan.h says what it means.
#pragma once

#include "device/Accesses.h"

#include "llvm/IR/Module.h"

namespace gpumemprof::device {

struct Formula {
  llvm::SmallVector<gpu_node, 0> Nodes;
  llvm::SmallVector<gpu_step, 0> Steps; // None if the kernel has no formula.
};

struct Plan {
  gpu_plan Header = {}; // addPlan sets the arrays' address and lengths.
  llvm::SmallVector<gpu_base> Bases;
  llvm::SmallVector<gpu_traced_site> Sites;
  Formula Counts;

  // Adds the base if it is new.
  uint32_t indexOf(gpu_base Base);
};

llvm::Constant *planConstant(llvm::LLVMContext &Context, const gpu_plan &Header,
                             llvm::Constant *Arrays = nullptr);

// Adds the plan's variable beside the kernel.
llvm::GlobalVariable *addPlan(llvm::Function &Kernel, Plan &Described);

} // namespace gpumemprof::device
