// Works out how much stack the functions of a widened module need.
#include "widen/Stack.h"
#include "widen/Primitives.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace gpumemprof::cpu {

// For recursion, function pointers and alloca(): 128 KiB for each of 64 lanes.
static constexpr uint64_t UnknownDepthBytes = 8 << 20;
// The return address, saved registers, padding, and an allowance for spills.
static constexpr uint64_t OverheadBytes = 1024;

static uint64_t stackBytes(const Function &F, WideModule &Wide) {
  // A function that is met again before it has its figure is recursive.
  auto [Known, IsNew] = Wide.StackBytes.try_emplace(&F, UnknownDepthBytes);
  if (!IsNew)
    return Known->second;
  uint64_t Own = OverheadBytes, Below = 0;
  for (const Instruction &I : instructions(F)) {
    if (auto *Local = dyn_cast<AllocaInst>(&I); Local && Local->isStaticAlloca())
      Own += Local->getAllocationSize(F.getDataLayout()).value_or(TypeSize::getZero()) +
             Local->getAlign().value();
    else if (Local)
      Below = std::max(Below, UnknownDepthBytes);
    else if (const CallInst *Call = asDeviceCall(&I); Call && Call->getCalledFunction())
      Below = std::max(Below, stackBytes(*Call->getCalledFunction(), Wide));
    else if (Call)
      Below = std::max(Below, UnknownDepthBytes + Wide.LargestFrameBytes);
  }
  Wide.LargestFrameBytes = std::max(Wide.LargestFrameBytes, Own);
  Wide.StackBytes[&F] = Own + Below;
  return Own + Below;
}

void measureStacks(const Module &M, WideModule &Wide) {
  // These go first, so that their frames are known to the functions that call through pointers.
  for (const Function &F : M)
    if (!F.isDeclaration() && F.hasAddressTaken())
      stackBytes(F, Wide);
  for (const Function &F : M)
    if (!F.isDeclaration())
      stackBytes(F, Wide);
}

} // namespace gpumemprof::cpu
