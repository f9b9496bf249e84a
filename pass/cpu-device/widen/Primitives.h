// The operations of library/primitives.h, as the widener knows them.
#pragma once

#include "Compat.h"
#include "Retarget.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Module.h"

namespace gpumemprof::cpu {

enum class Primitive {
  None,
  ThisWave,
  WaveSize,
  LaneElement,
  Ballot,
  Shuffle,
  WaveCall, // To a function of the runtime that runs once for the wave.
};

enum ShuffleOperand : unsigned { ShuffledValue, ShuffledLane };

inline Primitive primitiveOf(const llvm::Value *V) {
  auto *Call = llvm::dyn_cast<llvm::CallInst>(V);
  const llvm::Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || Callee->isIntrinsic())
    return Primitive::None;
  return llvm::StringSwitch<Primitive>(Callee->getName())
      .Case("__cpu_this_wave", Primitive::ThisWave)
      .Case("__cpu_wave_size", Primitive::WaveSize)
      .Case("__cpu_lane_element", Primitive::LaneElement)
      .Case("__cpu_ballot", Primitive::Ballot)
      .Case("__cpu_shuffle", Primitive::Shuffle)
      .StartsWith(WavePrefix, Primitive::WaveCall)
      .Default(Primitive::None);
}

inline bool isForNvidia(const llvm::Function &F) {
  return tripleOf(*F.getParent()).isNVPTX();
}

inline bool isWarpFunction(const llvm::Function &F) {
  return F.getName().starts_with(WarpPrefix);
}

// A call to a device function, which runs for the whole wave like its caller.
inline const llvm::CallInst *asDeviceCall(const llvm::Value *V) {
  auto *Call = llvm::dyn_cast<llvm::CallInst>(V);
  if (!Call)
    return nullptr;
  auto *Callee = llvm::dyn_cast<llvm::Function>(Call->getCalledOperand());
  return Callee && Callee->isDeclaration() && !isWarpFunction(*Callee) ? nullptr : Call;
}

// Calls a function of the runtime, whose type follows from the arguments.
inline llvm::CallInst *callRuntime(llvm::IRBuilder<> &B, const llvm::Twine &Symbol,
                                   llvm::Type *Result, llvm::ArrayRef<llvm::Value *> Args = {}) {
  llvm::SmallVector<llvm::Type *> Types;
  for (llvm::Value *Arg : Args)
    Types.push_back(Arg->getType());
  llvm::Module &M = *B.GetInsertBlock()->getModule();
  return B.CreateCall(
      M.getOrInsertFunction(Symbol.str(), llvm::FunctionType::get(Result, Types, false)), Args);
}

} // namespace gpumemprof::cpu
