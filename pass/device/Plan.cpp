// Writes a kernel's plan into its module.
#include "device/Plan.h"
#include "Compat.h"
#include "common/KernelArguments.h"

using namespace llvm;

namespace gpumemprof::device {

static constexpr unsigned GlobalAddressSpace = 1;

uint32_t Plan::indexOf(gpu_base Base) {
  for (auto [Index, Known] : enumerate(Bases))
    if (Known.argument == Base.argument && Known.offset == Base.offset)
      return Index;
  Bases.push_back(Base);
  return Bases.size() - 1;
}

Constant *planConstant(LLVMContext &Context, const gpu_plan &Header, Constant *Arrays) {
  SmallVector<Constant *> Fields;
  for (uint64_t Word : bit_cast<std::array<uint64_t, sizeof Header / sizeof(uint64_t)>>(Header))
    Fields.push_back(ConstantInt::get(Type::getInt64Ty(Context), Word));
  if (Arrays)
    Fields[offsetof(gpu_plan, arrays) / sizeof(uint64_t)] = Arrays;
  return ConstantStruct::getAnon(Context, Fields);
}

template <typename Array> static uint64_t append(std::string &Bytes, const Array &Elements) {
  Bytes.append(reinterpret_cast<const char *>(Elements.data()), Elements.size_in_bytes());
  return Elements.size();
}

GlobalVariable *addPlan(Function &Kernel, Plan &Described) {
  Module &M = *Kernel.getParent();
  gpu_plan &Header = Described.Header;
  std::string Bytes;
  Header.argument_count = append(Bytes, layOutArguments(Kernel));
  Header.base_count = append(Bytes, Described.Bases);
  Header.site_count = append(Bytes, Described.Sites);
  Header.node_count = append(Bytes, Described.Counts.Nodes);
  Header.step_count = append(Bytes, Described.Counts.Steps);

  auto NewVariable = [&](Constant *Initial, GlobalValue::LinkageTypes Linkage, const Twine &Name) {
    auto *Variable = new GlobalVariable(M, Initial->getType(), false, Linkage, Initial, Name,
                                        nullptr, GlobalValue::NotThreadLocal, GlobalAddressSpace);
    Variable->setAlignment(Align(alignof(gpu_plan)));
    return Variable;
  };
  GlobalVariable *Arrays = NewVariable(ConstantDataArray::getString(M.getContext(), Bytes),
                                       GlobalValue::InternalLinkage, "__gpu_memprof_arrays");
  GlobalVariable *Variable =
      NewVariable(planConstant(M.getContext(), Header, Arrays), GlobalValue::WeakAnyLinkage,
                  Kernel.getName() + GPU_PLAN_SUFFIX);
  Variable->setExternallyInitialized(true);
  if (tripleOf(M).isAMDGCN())
    Variable->setVisibility(GlobalValue::ProtectedVisibility);
  return Variable;
}

} // namespace gpumemprof::device
