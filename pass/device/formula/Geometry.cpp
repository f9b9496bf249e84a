// Recognises the ways in which a kernel learns its ids and the launch's sizes.
#include "device/formula/Geometry.h"

#include "llvm/IR/Constants.h"

using namespace llvm;

namespace gpumemprof::device {

enum { Axes = 3 };

std::optional<Geometry> geometryOfCall(const CallInst &Call) {
  // A name that ends in a dot is followed by its axis. The others take that as their argument.
  static constexpr std::pair<StringLiteral, Geometry::Quantity> Names[] = {
      {"llvm.amdgcn.workitem.id.", Geometry::ItemId},
      {"llvm.amdgcn.workgroup.id.", Geometry::GroupId},
      {"llvm.nvvm.read.ptx.sreg.tid.", Geometry::ItemId},
      {"llvm.nvvm.read.ptx.sreg.ctaid.", Geometry::GroupId},
      {"llvm.nvvm.read.ptx.sreg.ntid.", Geometry::GroupSize},
      {"llvm.nvvm.read.ptx.sreg.nctaid.", Geometry::GroupCount},
      {"__ockl_get_local_id", Geometry::ItemId},
      {"__ockl_get_group_id", Geometry::GroupId},
      {"__ockl_get_local_size", Geometry::GroupSize},
      {"__ockl_get_num_groups", Geometry::GroupCount},
      {"__ockl_get_global_size", Geometry::GridSize}};
  for (auto [Prefix, What] : Names) {
    StringRef Rest = Call.getCalledOperand()->getName();
    if (!Rest.consume_front(Prefix))
      continue;
    auto *Given = Call.arg_size() == 1 ? dyn_cast<ConstantInt>(Call.getArgOperand(0)) : nullptr;
    uint64_t Axis = Given && Rest.empty() ? Given->getZExtValue() : uint64_t{Axes};
    if (Rest.size() == 1)
      Axis = StringRef("xyz").find(Rest);
    if (Axis < Axes)
      return Geometry{What, unsigned(Axis)};
  }
  return std::nullopt;
}

std::optional<Geometry> geometryAt(const Value *Start, int64_t Offset, unsigned Bits) {
  // The hidden arguments of code object version 5 and later, and the HSA dispatch packet. A launch
  // whose last group is smaller, and so has a remainder, uses no formula.
  static constexpr struct {
    StringLiteral Pointer;
    int64_t Offset;
    unsigned Bits;
    Geometry::Quantity What;
  } Fields[] = {{"llvm.amdgcn.implicitarg.ptr", 0, 32, Geometry::GroupCount},
                {"llvm.amdgcn.implicitarg.ptr", 12, 16, Geometry::GroupSize},
                {"llvm.amdgcn.implicitarg.ptr", 18, 16, Geometry::Zero},
                {"llvm.amdgcn.dispatch.ptr", 4, 16, Geometry::GroupSize},
                {"llvm.amdgcn.dispatch.ptr", 12, 32, Geometry::GridSize}};
  auto *Call = dyn_cast<CallInst>(Start);
  for (const auto &Field : Fields)
    for (unsigned Axis = 0; Axis < Axes; ++Axis)
      if (Call && Call->getCalledOperand()->getName() == Field.Pointer && Bits == Field.Bits &&
          Offset == Field.Offset + Axis * Bits / 8)
        return Geometry{Field.What, Axis};
  return std::nullopt;
}

} // namespace gpumemprof::device
