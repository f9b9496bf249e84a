// Turns a kernel's integers into the nodes of its formula.
#include "device/formula/Expressions.h"
#include "device/Variables.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace gpumemprof::device {

static constexpr unsigned WordBits = 64;

static unsigned bitsOf(const Value *V) {
  return V->getType()->isPointerTy() ? WordBits : V->getType()->getScalarSizeInBits();
}

NodeIndex Expressions::fail() {
  HasFailed = true;
  if (Nodes.empty())
    Nodes.emplace_back();
  return 0;
}

NodeIndex Expressions::add(gpu_operation Operation, unsigned Bits, unsigned A, unsigned B,
                           unsigned C, int64_t Constant) {
  if (Nodes.size() == GPU_MAX_NODES)
    return fail();
  auto [Known, IsNew] = Unique.try_emplace({Operation, Bits, A, B, C, Constant}, Nodes.size());
  if (IsNew)
    Nodes.push_back(
        {uint8_t(Operation), uint8_t(Bits), uint16_t(A), uint16_t(B), uint16_t(C), Constant});
  return Known->second;
}

NodeIndex Expressions::resize(NodeIndex N, unsigned Bits, gpu_operation Extension) {
  return Nodes[N].bits == Bits ? N : add(Nodes[N].bits > Bits ? GPU_TRUNCATE : Extension, Bits, N);
}

unsigned Expressions::numberOf(Loop *L) {
  UsedLoops.insert(L);
  if (UsedLoops.size() > GPU_MAX_LOOPS || L->getLoopDepth() > GPU_MAX_LOOP_DEPTH)
    return fail();
  return find(UsedLoops, L) - UsedLoops.begin();
}

NodeIndex Expressions::nodeOf(Value *V) {
  enum { MostDepth = 64 };
  if (auto Known = Translated.find(V); Known != Translated.end())
    return Known->second;
  if (HasFailed || !V->getType()->isIntOrPtrTy() || bitsOf(V) > WordBits ||
      InProgress.size() > MostDepth || !InProgress.insert(V).second)
    return fail();
  NodeIndex N = translate(V);
  InProgress.erase(V);
  Translated[V] = N;
  return N;
}

// Pointers can be compared if they have one base, or if one is an argument and the other null.
std::pair<NodeIndex, NodeIndex> Expressions::operandsOf(ICmpInst &Compare) {
  Value *Left = Compare.getOperand(0), *Right = Compare.getOperand(1);
  if (!Left->getType()->isPointerTy())
    return {nodeOf(Left), nodeOf(Right)};
  std::optional<gpu_base> Given = findInArguments(Left->stripPointerCasts());
  if (Given && isa<ConstantPointerNull>(Right) && Left->getType()->getPointerAddressSpace() <= 1)
    return {add(GPU_ARGUMENT, WordBits, Given->argument, 0, 0, Given->offset),
            constant(WordBits, 0)};
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Left, Objects, nullptr, /*MaxLookup=*/0);
  getUnderlyingObjects(Right, Objects, nullptr, /*MaxLookup=*/0);
  if (!all_equal(Objects))
    return {fail(), 0};
  return {nodeOf(Left), nodeOf(Right)};
}

std::pair<NodeIndex, bool> Expressions::comparisonOf(Value *Condition) {
  auto *Compare = dyn_cast<ICmpInst>(Condition);
  if (!Compare)
    return {add(GPU_EQUAL, 1, nodeOf(Condition), constant(1, 0)), true};
  auto [Left, Right] = operandsOf(*Compare);
  ICmpInst::Predicate Predicate = Compare->getPredicate();
  if (Compare->isEquality())
    return {add(GPU_EQUAL, 1, Left, Right), Predicate == ICmpInst::ICMP_NE};
  if (ICmpInst::isGT(Predicate) || ICmpInst::isLE(Predicate))
    std::swap(Left, Right);
  // An offset may be negative.
  bool IsSigned = Compare->isSigned() || Compare->getOperand(0)->getType()->isPointerTy();
  return {add(IsSigned ? GPU_LESS_SIGNED : GPU_LESS_UNSIGNED, 1, Left, Right),
          ICmpInst::isGE(Predicate) || ICmpInst::isLE(Predicate)};
}

static std::optional<gpu_operation> operationOf(const BinaryOperator &I) {
  static constexpr std::pair<unsigned, gpu_operation> Operations[] = {
      {Instruction::Add, GPU_ADD},
      {Instruction::Sub, GPU_SUBTRACT},
      {Instruction::Mul, GPU_MULTIPLY},
      {Instruction::Shl, GPU_SHIFT_LEFT},
      {Instruction::AShr, GPU_SHIFT_RIGHT_SIGNED},
      {Instruction::LShr, GPU_SHIFT_RIGHT_UNSIGNED},
      {Instruction::SDiv, GPU_DIVIDE_SIGNED},
      {Instruction::UDiv, GPU_DIVIDE_UNSIGNED},
      {Instruction::SRem, GPU_REMAINDER_SIGNED},
      {Instruction::URem, GPU_REMAINDER_UNSIGNED},
      {Instruction::And, GPU_AND},
      {Instruction::Or, GPU_OR},
      {Instruction::Xor, GPU_XOR}};
  if (auto *Or = dyn_cast<PossiblyDisjointInst>(&I); Or && Or->isDisjoint())
    return GPU_ADD;
  for (auto [Opcode, Operation] : Operations)
    if (Opcode == I.getOpcode())
      return Operation;
  return std::nullopt;
}

NodeIndex Expressions::translate(Value *V) {
  unsigned Bits = bitsOf(V);
  if (auto *Phi = dyn_cast<PHINode>(V))
    return translatePhi(*Phi);
  if (auto *Select = dyn_cast<SelectInst>(V))
    return add(GPU_SELECT, Bits, nodeOf(Select->getCondition()), nodeOf(Select->getTrueValue()),
               nodeOf(Select->getFalseValue()));
  if (auto *Freeze = dyn_cast<FreezeInst>(V))
    return nodeOf(Freeze->getOperand(0));
  // No work-item may depend on an undefined value, so any will do.
  if (isa<UndefValue>(V))
    return constant(Bits, 0);
  if (V->getType()->isPointerTy())
    return translatePointer(V);
  if (auto *Number = dyn_cast<ConstantInt>(V))
    return constant(Bits, Number->getSExtValue());
  if (std::optional<gpu_base> Given = findInArguments(V))
    return add(GPU_ARGUMENT, Bits, Given->argument, 0, 0, Given->offset);
  auto *Binary = dyn_cast<BinaryOperator>(V);
  if (auto Operation = Binary ? operationOf(*Binary) : std::nullopt)
    return add(*Operation, Bits, nodeOf(Binary->getOperand(0)), nodeOf(Binary->getOperand(1)));
  if (isa<ICmpInst>(V)) {
    auto [Comparison, IsOpposite] = comparisonOf(V);
    return IsOpposite ? combine(GPU_XOR, Comparison, constant(1, -1)) : Comparison;
  }
  if (auto *Cast = dyn_cast<CastInst>(V))
    return translateCast(*Cast);
  if (auto *Load = dyn_cast<LoadInst>(V))
    return translateLoad(Load->getPointerOperand(), Bits);
  auto *Call = dyn_cast<CallInst>(V);
  return Call ? translateCall(*Call) : fail();
}

NodeIndex Expressions::offsetOf(GEPOperator &Gep) {
  NodeIndex Sum = constant(WordBits, 0);
  for (auto Index = gep_type_begin(Gep); Index != gep_type_end(Gep); ++Index) {
    NodeIndex Term;
    if (StructType *Record = Index.getStructTypeOrNull()) {
      uint64_t Field = cast<ConstantInt>(Index.getOperand())->getZExtValue();
      Term = constant(WordBits, Layout.getStructLayout(Record)->getElementOffset(Field));
    } else {
      Term = combine(GPU_MULTIPLY, resize(nodeOf(Index.getOperand()), WordBits),
                     constant(WordBits, Index.getSequentialElementStride(Layout)));
    }
    Sum = Index == gep_type_begin(Gep) ? Term : combine(GPU_ADD, Sum, Term);
  }
  return Sum;
}

NodeIndex Expressions::translatePointer(Value *V) {
  if (Layout.getIndexTypeSizeInBits(V->getType()) != WordBits)
    return fail();
  if (findInArguments(V) || isSymbol(V))
    return constant(WordBits, 0);
  if (auto *Gep = dyn_cast<GEPOperator>(V))
    return combine(GPU_ADD, nodeOf(Gep->getPointerOperand()), offsetOf(*Gep));
  auto *Cast = dyn_cast<AddrSpaceCastOperator>(V);
  return Cast ? nodeOf(Cast->getPointerOperand()) : fail();
}

NodeIndex Expressions::translateCast(CastInst &Cast) {
  if (!isa<TruncInst, ZExtInst, SExtInst>(Cast))
    return fail();
  return resize(nodeOf(Cast.getOperand(0)), bitsOf(&Cast),
                isa<ZExtInst>(Cast) ? GPU_ZERO_EXTEND : GPU_SIGN_EXTEND);
}

NodeIndex Expressions::translate(std::optional<Geometry> Known, unsigned Bits) {
  static constexpr gpu_operation Operations[] = {GPU_ITEM_ID, GPU_GROUP_ID, GPU_GROUP_SIZE,
                                                 GPU_GROUP_COUNT};
  if (!Known)
    return fail();
  if (Known->What == Geometry::Zero)
    return constant(Bits, 0);
  if (Known->What == Geometry::GridSize)
    return combine(GPU_MULTIPLY, add(GPU_GROUP_SIZE, Bits, Known->Axis),
                   add(GPU_GROUP_COUNT, Bits, Known->Axis));
  return add(Operations[Known->What], Bits, Known->Axis);
}

NodeIndex Expressions::translateCall(CallInst &Call) {
  unsigned Bits = bitsOf(&Call);
  auto *Extreme = dyn_cast<MinMaxIntrinsic>(&Call);
  if (!Extreme)
    return translate(geometryOfCall(Call), Bits);
  NodeIndex A = nodeOf(Extreme->getLHS()), B = nodeOf(Extreme->getRHS());
  NodeIndex IsLess = add(Extreme->isSigned() ? GPU_LESS_SIGNED : GPU_LESS_UNSIGNED, 1, A, B);
  bool IsMinimum = ICmpInst::isLT(Extreme->getPredicate());
  return add(GPU_SELECT, Bits, IsLess, IsMinimum ? A : B, IsMinimum ? B : A);
}

NodeIndex Expressions::translateLoad(Value *Pointer, unsigned Bits) {
  APInt Offset(Layout.getIndexTypeSizeInBits(Pointer->getType()), 0);
  Value *Start = Pointer->stripAndAccumulateConstantOffsets(Layout, Offset, true);
  // The device library chooses between a group's size and the remainder by their offsets.
  auto *Gep = dyn_cast<GetElementPtrInst>(Start);
  auto *Choice = Gep && Gep->getNumIndices() == 1 && Gep->getSourceElementType()->isIntegerTy(8)
                     ? dyn_cast<SelectInst>(Gep->getOperand(1))
                     : nullptr;
  if (!Choice)
    return translate(geometryAt(Start, Offset.getSExtValue(), Bits), Bits);
  auto At = [&](Value *Chosen) {
    auto *More = dyn_cast<ConstantInt>(Chosen);
    return More ? translate(geometryAt(Gep->getPointerOperand(),
                                       Offset.getSExtValue() + More->getSExtValue(), Bits),
                            Bits)
                : fail();
  };
  return add(GPU_SELECT, Bits, nodeOf(Choice->getCondition()), At(Choice->getTrueValue()),
             At(Choice->getFalseValue()));
}

// The optimiser leaves some invariants in their loop, such as the calls that give the grid's size. A
// load or a call that may vary passes too, since it has no node.
static bool isSameInEachTurn(Value *V, const Loop &L, unsigned Depth = 0) {
  enum { MostDepth = 8 };
  if (L.isLoopInvariant(V))
    return true;
  return !isa<PHINode>(V) && Depth < MostDepth &&
         all_of(
             cast<Instruction>(V)->operands(),
             [&](Value *Operand) { return isSameInEachTurn(Operand, L, Depth + 1); });
}

// What `Next` adds to the phi, if that is the same in each turn.
std::optional<NodeIndex> Expressions::stepOf(Value *Next, PHINode &Phi, Loop &L) {
  unsigned Bits = bitsOf(&Phi);
  if (Next == &Phi)
    return constant(Bits, 0);
  auto *I = dyn_cast<Instruction>(Next);
  // The bits above the phi's do not matter.
  if (!I || !L.contains(I) || bitsOf(I) < Bits)
    return std::nullopt;
  if (isa<TruncInst, ZExtInst, SExtInst>(I))
    return stepOf(I->getOperand(0), Phi, L);

  auto *Binary = dyn_cast<BinaryOperator>(I);
  std::optional<gpu_operation> Operation = Binary ? operationOf(*Binary) : std::nullopt;
  auto *Gep = dyn_cast<GetElementPtrInst>(I);
  if (!Gep && Operation != GPU_ADD && Operation != GPU_SUBTRACT)
    return std::nullopt;
  unsigned Running = Operation == GPU_ADD && isSameInEachTurn(I->getOperand(0), L) ? 1 : 0;
  for (Use &Operand : I->operands())
    if (Operand.getOperandNo() != Running && !isSameInEachTurn(Operand, L))
      return std::nullopt;
  std::optional<NodeIndex> Earlier = stepOf(I->getOperand(Running), Phi, L);
  if (!Earlier)
    return std::nullopt;
  NodeIndex Term = Gep ? offsetOf(*cast<GEPOperator>(Gep)) : nodeOf(I->getOperand(1 - Running));
  return combine(Operation.value_or(GPU_ADD), *Earlier, resize(Term, Bits));
}

NodeIndex Expressions::translatePhi(PHINode &Phi) {
  unsigned Bits = bitsOf(&Phi);
  if (!Loops.isLoopHeader(Phi.getParent())) {
    Phis.insert(&Phi);
    return Phis.size() <= GPU_MAX_PHIS ? add(GPU_PHI, Bits, Phis.size() - 1) : fail();
  }
  Loop &L = *Loops.getLoopFor(Phi.getParent());
  if (!L.getLoopPredecessor() || !L.getLoopLatch())
    return fail();
  NodeIndex Start = nodeOf(Phi.getIncomingValueForBlock(L.getLoopPredecessor()));
  Value *Next = Phi.getIncomingValueForBlock(L.getLoopLatch());
  std::optional<NodeIndex> Step = stepOf(Next, Phi, L);
  if (!Step)
    return add(GPU_FROM_TURN, Bits, numberOf(&L), Start, nodeOf(Next));
  return combine(GPU_ADD, Start, combine(GPU_MULTIPLY, *Step, add(GPU_TURN, Bits, numberOf(&L))));
}

} // namespace gpumemprof::device
