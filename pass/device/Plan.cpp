// Writes a kernel's plan into its module.
#include "device/Plan.h"
#include "Compat.h"
#include "common/KernelArguments.h"

#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace gpumemprof::device {

uint32_t Plan::indexOf(gpu_base Base) {
  for (auto [Index, Known] : enumerate(Bases))
    if (Known.argument == Base.argument && Known.offset == Base.offset)
      return Index;
  Bases.push_back(Base);
  return Bases.size() - 1;
}

Constant *planConstant(LLVMContext &Context, const gpu_plan &Header, PlanAddresses Addresses) {
  SmallVector<Constant *> Fields;
  for (uint64_t Word : bit_cast<std::array<uint64_t, sizeof Header / sizeof(uint64_t)>>(Header))
    Fields.push_back(ConstantInt::get(Type::getInt64Ty(Context), Word));
  for (auto [Offset, Address] : {std::pair(offsetof(gpu_plan, arrays), Addresses.Arrays),
                                 std::pair(offsetof(gpu_plan, variables), Addresses.Variables),
                                 std::pair(offsetof(gpu_plan, sources), Addresses.Sources)})
    if (Address)
      Fields[Offset / sizeof(uint64_t)] = Address;
  return ConstantStruct::getAnon(Context, Fields);
}

template <typename Array> static uint64_t append(std::string &Bytes, const Array &Elements) {
  Bytes.append(reinterpret_cast<const char *>(Elements.data()), Elements.size_in_bytes());
  return Elements.size();
}

static GlobalVariable *
newVariable(Module &M, Constant *Initial, const Twine &Name,
            GlobalValue::LinkageTypes Linkage = GlobalValue::InternalLinkage) {
  auto *Variable = new GlobalVariable(M, Initial->getType(), false, Linkage, Initial, Name, nullptr,
                                      GlobalValue::NotThreadLocal, Global);
  Variable->setAlignment(Align(alignof(gpu_plan)));
  return Variable;
}

static GlobalVariable *addPlan(Function &Kernel, Plan &Described, Constant *Table) {
  Module &M = *Kernel.getParent();
  gpu_plan &Header = Described.Header;
  std::string Bytes;
  Header.argument_count = append(Bytes, layOutArguments(Kernel));
  Header.base_count = append(Bytes, Described.Bases);
  Header.site_count = append(Bytes, Described.Sites);
  Header.node_count = append(Bytes, Described.Counts.Nodes);
  Header.step_count = append(Bytes, Described.Counts.Steps);
  Header.variable_count = Described.VariableRows.size();

  PlanAddresses Addresses = {
      newVariable(M, ConstantDataArray::getString(M.getContext(), Bytes), "__gpu_memprof_arrays"),
      Header.variable_count ? newVariable(M, ConstantStruct::getAnon(Described.VariableRows),
                                          "__gpu_memprof_variables")
                            : nullptr,
      Table};
  GlobalVariable *Variable =
      newVariable(M, planConstant(M.getContext(), Header, Addresses),
                  Kernel.getName() + GPU_PLAN_SUFFIX, GlobalValue::WeakAnyLinkage);
  Variable->setExternallyInitialized(true);
  if (tripleOf(M).isAMDGCN())
    Variable->setVisibility(GlobalValue::ProtectedVisibility);
  return Variable;
}

void addPlans(ArrayRef<Function *> Kernels, MutableArrayRef<Plan> Plans, const Sources &Places) {
  if (Kernels.empty())
    return;
  Module &M = *Kernels[0]->getParent();
  std::string Bytes = Places.bytes();
  uint64_t Hash = xxh3_64bits(Bytes);
  Constant *Table =
      newVariable(M, ConstantDataArray::getString(M.getContext(), Bytes), "__gpu_memprof_sources");
  SmallVector<GlobalValue *> Added;
  for (auto [Kernel, Described] : zip_equal(Kernels, Plans)) {
    Described.Header.sources_bytes = Bytes.size();
    Described.Header.sources_hash = Hash;
    Added.push_back(addPlan(*Kernel, Described, Table));
  }
  appendToCompilerUsed(M, Added);
}

} // namespace gpumemprof::device
