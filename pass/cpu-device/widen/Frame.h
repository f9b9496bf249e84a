// A widened function as it is being written: where it keeps the values of the original.
#pragma once

#include "Library.h"
#include "widen/Locations.h"
#include "widen/Schedule.h"

namespace gpumemprof::cpu {

// The first parameters of a widened function.
enum WideParameter : unsigned { WaveParameter, LanesParameter, ResultParameter };

// What an array holds for a value of this type. A condition takes 32 bits, as vectors have it.
inline llvm::Type *elementTypeFor(llvm::Type *T) {
  return T->isIntegerTy(1) ? llvm::Type::getInt32Ty(T->getContext()) : T;
}

// What the widening of all functions shares.
struct WideContext {
  const Device &Target;
  Divergence &Lanes;
  Library &Lib;
  Locations &Lines;
};

class Frame {
public:
  // Starts the entry block of `Wide`.
  Frame(llvm::Function &Original, llvm::Function &Wide, const Schedule &Plan, WideContext Context);

  void startBlock(llvm::Value *ActiveLanes);

  // The new value for a uniform one of the original.
  llvm::Value *uniform(llvm::Value *V);
  void setUniform(llvm::Instruction &I, llvm::Value *New);
  void setUniformPhi(llvm::PHINode &Phi, llvm::Value *New);

  // The array of a varying value. Null if that is not kept.
  llvm::Value *arrayOf(llvm::Value *V);
  llvm::Value *resultArray() const { return Wide.getArg(ResultParameter); }

  llvm::Value *wave() const { return Wide.getArg(WaveParameter); }
  llvm::Value *waveField(size_t Offset);

  // For the report of a crash.
  static bool canCrash(const llvm::Instruction &I);
  void noteLane(llvm::Value *Lane);
  void noteLocation(const llvm::Instruction &I);
  void forgetLocation() { NotedLocation = 0; }

  // Inserts a copy of the instruction, with new operands.
  llvm::Instruction *clone(llvm::Instruction &I,
                           llvm::function_ref<llvm::Value *(llvm::Value *)> NewOperand);

  llvm::BasicBlock *newBlock(const llvm::Twine &Name);
  llvm::Value *firstLaneOf(llvm::Value *Mask);

  llvm::IRBuilder<> B;
  const Schedule &Plan;
  const WideContext Context;
  llvm::Value *Active = nullptr; // The mask of the lanes in the current block.
  // The patterns that the current block has found: by index, its sign and its step.
  llvm::DenseMap<std::tuple<const llvm::Value *, unsigned, int64_t>, llvm::Value *> PatternsOfBlock;

private:
  void layOutKeptValues();

  llvm::Function &Wide;
  llvm::AllocaInst *Arrays = nullptr;
  llvm::DenseMap<const llvm::Value *, uint64_t> Offsets;
  llvm::DenseMap<const llvm::Value *, llvm::Value *> Parameters, KeptUniforms, UniformsOfBlock;
  uint32_t NotedLocation = 0;
};

} // namespace gpumemprof::cpu
