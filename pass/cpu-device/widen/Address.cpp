// Takes a varying address apart, for the loads and stores of library/access.h.
#include "widen/Address.h"

#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace gpumemprof::cpu {

static void appendIndices(GetElementPtrInst &Gep, SmallVectorImpl<Term> &Terms) {
  const DataLayout &Layout = Gep.getDataLayout();
  Constant *One = ConstantInt::get(Type::getInt64Ty(Gep.getContext()), 1);
  for (auto Index = gep_type_begin(Gep); Index != gep_type_end(Gep); ++Index) {
    if (StructType *Record = Index.getStructTypeOrNull()) {
      uint64_t Field = cast<ConstantInt>(Index.getOperand())->getZExtValue();
      Terms.push_back({One, int64_t(Layout.getStructLayout(Record)->getElementOffset(Field))});
    } else {
      Terms.push_back({Index.getOperand(), int64_t(Index.getSequentialElementStride(Layout))});
    }
  }
}

static bool canBeIndex(const Value *V) {
  Type *T = V->getType();
  return T->isPointerTy() || T->isIntegerTy(64) || T->isIntegerTy(32);
}

// A narrow index takes half the room and half the work.
static void narrowIndex(Address &Parts) {
  auto *Extension = dyn_cast<CastInst>(Parts.Index.Factor);
  if (!Extension || !isa<SExtInst, ZExtInst>(Extension) || !Extension->getSrcTy()->isIntegerTy(32))
    return;
  Parts.IsUnsigned = isa<ZExtInst>(Extension);
  Parts.Index.Factor = Extension->getOperand(0);
}

// Goes back through the address's computation as far as it can while just one term varies.
Address takeApart(Value *Pointer, const Divergence &Lanes) {
  enum { MostTerms = 16 };
  auto IsVarying = [&](Term T) { return Lanes.isVarying(T.Factor); };
  Address Best{{}, {Pointer, 1}};
  SmallVector<Term> Indices;
  while (Lanes.isVarying(Pointer) && isa<GetElementPtrInst, AddrSpaceCastInst>(Pointer) &&
         Indices.size() < MostTerms) {
    if (auto *Gep = dyn_cast<GetElementPtrInst>(Pointer))
      appendIndices(*Gep, Indices);
    Pointer = cast<Instruction>(Pointer)->getOperand(0);
    SmallVector<Term> All = Indices;
    All.push_back({Pointer, 1});
    Term *Varying = find_if(All, IsVarying);
    if (count_if(All, IsVarying) != 1 || !canBeIndex(Varying->Factor))
      continue;
    Best.Index = *Varying;
    All.erase(Varying);
    Best.Uniform = All;
  }
  narrowIndex(Best);
  return Best;
}

} // namespace gpumemprof::cpu
