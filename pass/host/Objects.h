// Traces pointers back to the objects that they point into, through loops and selects too.
#pragma once

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

namespace gpumemprof::host {

class ObjectTracer {
public:
  // A join is a phi or a select of pointers. Each round assumes that a loop keeps its pointers in
  // their objects. A join for which that proves wrong is marked as mixed, and another round
  // follows.
  ObjectTracer(llvm::Function &F, const llvm::DominatorTree &Dominators) : Dominators(Dominators) {
    llvm::SmallVector<llvm::Instruction *> Joins;
    for (llvm::BasicBlock *Block : llvm::ReversePostOrderTraversal<llvm::Function *>(&F))
      for (llvm::Instruction &I : *Block)
        if (llvm::isa<llvm::PHINode, llvm::SelectInst>(I) && I.getType()->isPointerTy())
          Joins.push_back(&I);
    for (bool IsStable = false; !IsStable;) {
      Resolved.clear();
      for (llvm::Instruction *Join : Joins) {
        llvm::Value *Object = Mixed.contains(Join) ? Join : meet(*Join);
        Resolved[Join] = Object;
      }
      IsStable = true;
      for (llvm::Instruction *Join : Joins) {
        if (Resolved[Join] != Join && meet(*Join) != Resolved[Join]) {
          Mixed.insert(Join);
          IsStable = false;
        }
      }
    }
  }

  llvm::Value *of(llvm::Value *Pointer) const {
    Pointer = strip(Pointer);
    llvm::Value *Object = Resolved.lookup(Pointer);
    return Object ? Object : Pointer;
  }

private:
  static llvm::Value *strip(llvm::Value *Pointer) {
    // An offset from null is how some code turns any integer into a pointer. Dead code may hold a
    // step that starts from itself.
    while (auto *Step = llvm::dyn_cast<llvm::GEPOperator>(Pointer)) {
      llvm::Value *Base = Step->getPointerOperand();
      if (llvm::isa<llvm::ConstantPointerNull>(Base) || Base == Pointer)
        break;
      Pointer = Base;
    }
    return Pointer;
  }

  // The one object that all inputs known so far have, or else the join itself.
  llvm::Value *meet(llvm::Instruction &Join) const {
    llvm::Value *Common = nullptr;
    auto *Phi = llvm::dyn_cast<llvm::PHINode>(&Join);
    for (llvm::Use &Input : llvm::drop_begin(Join.operands(), Phi ? 0 : 1)) {
      if (Phi && !Dominators.isReachableFromEntry(Phi->getIncomingBlock(Input)))
        continue;
      llvm::Value *Source = strip(Input);
      if (llvm::isa<llvm::ConstantPointerNull, llvm::UndefValue>(Source) ||
          (llvm::isa<llvm::PHINode, llvm::SelectInst>(Source) && !Resolved.contains(Source)))
        continue;
      if (Common && Common != of(Source))
        return &Join;
      Common = of(Source);
    }
    return Common && Dominators.dominates(Common, &Join) ? Common : &Join;
  }

  const llvm::DominatorTree &Dominators;
  llvm::DenseMap<llvm::Value *, llvm::Value *> Resolved;
  llvm::SmallPtrSet<llvm::Value *, 16> Mixed;
};

} // namespace gpumemprof::host
