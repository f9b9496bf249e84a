// Plans a widened function: the steps of its blocks, and which values are kept.
#pragma once

#include "widen/Address.h"
#include "widen/Route.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Instructions.h"

namespace gpumemprof::cpu {

// How much code is spent on a function's speed.
enum class Effort {
  Scalar,    // One lane at a time.
  Vectors,   // A vector of lanes at a time.
  WholeWave, // Short steps have no loop: they serve all lanes at once.
};

// Gives a phi its value on leaving a predecessor. `To` is null for the function's result.
struct Copy {
  llvm::PHINode *To;
  llvm::Value *From;
};

// Either one instruction for the whole wave, or a loop over the lanes. Within such a loop one lane
// may run ahead of another, so no lane may be able to see there what another does.
struct Step {
  llvm::Instruction *Once = nullptr;
  llvm::SmallVector<llvm::Instruction *> Work;
  llvm::SmallVector<Copy, 2> Copies; // All are read before any is written.
  // A ballot or a branch, for which the loop gathers the lanes whose condition holds.
  llvm::Instruction *Vote = nullptr;
  unsigned LanesPerTurn = 1;

  bool isLoop() const { return !Work.empty() || !Copies.empty() || Vote; }
};

inline llvm::Value *conditionOf(const llvm::Instruction &Vote) {
  auto *Branch = llvm::dyn_cast<llvm::BranchInst>(&Vote);
  return Branch ? Branch->getCondition() : Vote.getOperand(0);
}

struct BlockPlan {
  llvm::BasicBlock *Block;
  llvm::SmallVector<Step, 0> Steps;
  llvm::SmallVector<Copy, 2> UniformCopies;
};

// How long a value must be kept beyond the step that computes it.
enum class Lifetime { Block, Function };

class Schedule {
public:
  Schedule(llvm::Function &F, Divergence &Lanes, Effort Level, unsigned WaveSize);

  llvm::ArrayRef<Stop> stops() const { return Stops; }
  const BlockPlan &planOf(const llvm::BasicBlock *Block) const { return Blocks.at(Block); }
  const llvm::MapVector<llvm::Instruction *, Lifetime> &kept() const { return Kept; }

  // Such a value is in no step: it is cheaper to compute wherever it is used than to keep.
  bool isRecomputed(const llvm::Value *V) const { return RecomputeDepths.contains(V); }

  // Null unless the instruction is a load or store that all lanes make in one call. Such a store
  // is a step of its own. Such a load is made before the loop of the step that has it.
  const Address *waveAddressOf(const llvm::Instruction *I) const {
    auto Found = WaveAddresses.find(I);
    return Found == WaveAddresses.end() ? nullptr : &Found->second;
  }

  bool outlivesStep(const llvm::Instruction *I) const { return UsedLater.contains(I); }

  const Effort Level;
  const unsigned WaveSize;

private:
  void chooseRecomputed(llvm::BasicBlock &Block);
  void findArrays(llvm::BasicBlock &Block);
  void requireArray(llvm::Use &Operand);
  void findKept(const BlockPlan &At);
  void noteOperands(llvm::Instruction &I, const BlockPlan &At, const Step *In);
  void noteUse(llvm::Value *V, const BlockPlan &At, const Step *In);

  Divergence &Lanes;
  llvm::SmallVector<Stop, 0> Stops;
  llvm::DenseMap<const llvm::BasicBlock *, BlockPlan> Blocks;
  llvm::DenseMap<const llvm::Instruction *, Address> WaveAddresses;
  llvm::DenseSet<const llvm::Value *> NeedArrays, UsedLater;
  llvm::DenseMap<const llvm::Value *, unsigned> RecomputeDepths;
  llvm::DenseMap<const llvm::Instruction *, const Step *> ComputedIn;
  llvm::MapVector<llvm::Instruction *, Lifetime> Kept;
};

} // namespace gpumemprof::cpu
