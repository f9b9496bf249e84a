// A kernel's plan as the pass makes it. runtime/abi/kernel_plan.h says what it means.
#pragma once

#include "device/Accesses.h"
#include "device/Variables.h"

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
  bool HasCalls = false;
  VariableSet SharedVariables;
  llvm::SmallVector<llvm::Constant *> VariableRows;

  // Adds the base if it is new.
  uint32_t indexOf(gpu_base Base);
};

// The addresses in a gpu_plan. Null stands for 0.
struct PlanAddresses {
  llvm::Constant *Arrays, *Variables, *Sources;
};

llvm::Constant *planConstant(llvm::LLVMContext &Context, const gpu_plan &Header,
                             PlanAddresses Addresses = {});

// Adds each plan's variable beside its kernel, and one table of sources for all.
void addPlans(llvm::ArrayRef<llvm::Function *> Kernels, llvm::MutableArrayRef<Plan> Plans,
              const Sources &Places);

} // namespace gpumemprof::device
