// Turns a kernel's integers into the nodes of its formula. A pointer stands for its offset from the
// argument that it comes from.
#pragma once

#include "device/Plan.h"
#include "device/formula/Geometry.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"

#include "llvm/IR/Operator.h"
#include <map>

namespace gpumemprof::device {

using NodeIndex = uint16_t;

class Expressions {
public:
  Expressions(const llvm::DataLayout &Layout, const llvm::LoopInfo &Loops)
      : Layout(Layout), Loops(Loops) {}

  // If the value cannot be expressed, it sets HasFailed and returns any node.
  NodeIndex nodeOf(llvm::Value *V);

  // A comparison's node, and whether the condition is the opposite of that.
  std::pair<NodeIndex, bool> comparisonOf(llvm::Value *Condition);

  unsigned numberOf(llvm::Loop *L);

  bool HasFailed = false;
  llvm::SmallVector<gpu_node, 0> Nodes;
  // What the nodes rely on the steps for. Their indices are their numbers.
  llvm::SetVector<llvm::PHINode *> Phis;
  llvm::SetVector<llvm::Loop *> UsedLoops;

private:
  NodeIndex fail();
  NodeIndex add(gpu_operation Operation, unsigned Bits, unsigned A = 0, unsigned B = 0,
                unsigned C = 0, int64_t Constant = 0);
  NodeIndex constant(unsigned Bits, int64_t Value) {
    return add(GPU_CONSTANT, Bits, 0, 0, 0, Value);
  }
  NodeIndex combine(gpu_operation Operation, NodeIndex A, NodeIndex B) {
    return add(Operation, Nodes[A].bits, A, B);
  }
  NodeIndex resize(NodeIndex N, unsigned Bits, gpu_operation Extension = GPU_SIGN_EXTEND);

  NodeIndex translate(llvm::Value *V);
  NodeIndex translatePointer(llvm::Value *V);
  NodeIndex translateCast(llvm::CastInst &Cast);
  NodeIndex translateCall(llvm::CallInst &Call);
  NodeIndex translateLoad(llvm::Value *Pointer, unsigned Bits);
  NodeIndex translatePhi(llvm::PHINode &Phi);
  NodeIndex translate(std::optional<Geometry> Known, unsigned Bits);
  NodeIndex offsetOf(llvm::GEPOperator &Gep);
  std::pair<NodeIndex, NodeIndex> operandsOf(llvm::ICmpInst &Compare);
  std::optional<NodeIndex> stepOf(llvm::Value *Next, llvm::PHINode &Phi, llvm::Loop &L);

  const llvm::DataLayout &Layout;
  const llvm::LoopInfo &Loops;
  llvm::DenseMap<llvm::Value *, NodeIndex> Translated;
  llvm::SmallPtrSet<llvm::Value *, 16> InProgress;
  std::map<std::tuple<unsigned, unsigned, unsigned, unsigned, unsigned, int64_t>, NodeIndex> Unique;
};

} // namespace gpumemprof::device
