// Finds the values that may differ between the active lanes of a wave.
#pragma once

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/Dominators.h"

#include <map>

namespace gpumemprof::cpu {

struct ControlFlow {
  explicit ControlFlow(llvm::Function &F) : Dominators(F), PostDominators(F), Loops(Dominators) {}
  llvm::DominatorTree Dominators;
  llvm::PostDominatorTree PostDominators;
  llvm::LoopInfo Loops;
};

class Divergence {
public:
  // The module must have been simplified.
  explicit Divergence(llvm::Module &M);

  // For an instruction without a result: whether each lane has to run it.
  bool isVarying(const llvm::Value *V) const { return Varying.contains(V); }
  bool hasVaryingResult(const llvm::Function &F) const { return VaryingResults.contains(&F); }
  bool splitsLanes(const llvm::BasicBlock *Block) const;
  const ControlFlow &controlFlowOf(const llvm::Function &F) const { return Flows.at(&F); }

  // Makes the operand a varying copy of what it was.
  void spread(llvm::Use &Operand);

private:
  void mark(const llvm::Value *V);
  void markResult(const llvm::Function &F);
  void markSignature(const llvm::Function &F);
  void markUser(const llvm::Use &Operand);
  void markJoins(const llvm::Function &F);
  bool lanesLeaveApart(const llvm::Loop &L, const ControlFlow &Flow) const;
  bool lanesComeApart(const llvm::BasicBlock &Join, const ControlFlow &Flow) const;

  llvm::DenseSet<const llvm::Value *> Varying;
  llvm::DenseSet<const llvm::Function *> VaryingResults;
  std::map<const llvm::Function *, ControlFlow> Flows;
  llvm::SmallVector<const llvm::Value *> NewlyVarying;
  llvm::SetVector<const llvm::Function *> WithNewBranches;
};

} // namespace gpumemprof::cpu
