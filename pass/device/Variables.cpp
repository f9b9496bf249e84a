// Lists the variables of a device module whose accesses are counted.
#include "device/Variables.h"

#include "abi/device_counters.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace gpumemprof::device {

static uint64_t bytesOf(const GlobalVariable &Variable) {
  Type *Held = Variable.getValueType();
  return Held->isSized() ? Variable.getDataLayout().getTypeAllocSize(Held).getFixedValue() : 0;
}

// HIP turns a managed variable into a pointer and a first value, and neither is the program's.
bool isSymbol(const Value *V) {
  auto *Variable = dyn_cast<GlobalVariable>(V);
  if (!Variable || !is_contained({Global, ReadOnly}, AddressSpace(Variable->getAddressSpace())) ||
      Variable->hasPrivateLinkage() || !bytesOf(*Variable))
    return false;
  StringRef Name = Variable->getName();
  for (StringRef Reserved : {"__", "llvm.", "_ZT", "_ZGV"})
    if (Name.starts_with(Reserved))
      return false;
  return !Name.contains("__gpu_memprof_") && !Name.ends_with(".managed") &&
         !Variable->getParent()->getNamedGlobal((Name + ".managed").str());
}

bool isSharedVariable(const Value *V) {
  auto *Variable = dyn_cast<GlobalVariable>(V);
  return Variable && Variable->getAddressSpace() == Shared &&
         !Variable->getName().starts_with("__ockl");
}

// Whether a pointer to it may be used where it cannot be traced back.
static bool escapes(const GlobalVariable &Variable) {
  SmallSetVector<const Value *, 16> Pointers;
  Pointers.insert(&Variable);
  for (size_t Next = 0; Next < Pointers.size(); ++Next) {
    for (const Use &Each : Pointers[Next]->uses()) {
      const User *By = Each.getUser();
      if (isa<GEPOperator, AddrSpaceCastOperator, PHINode, SelectInst>(By))
        Pointers.insert(By);
      else if (isa<StoreInst>(By) ? Each.getOperandNo() != StoreInst::getPointerOperandIndex()
                                  : !isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic,
                                         ICmpInst, ConstantAggregate>(By))
        return true;
    }
  }
  return false;
}

// One of a single byte is most likely an empty tag, such as threadIdx.
Variables::Variables(const Module &M) {
  for (const GlobalVariable &Variable : M.globals()) {
    if (isSymbol(&Variable) && !Variable.isDeclaration() && bytesOf(Variable) > 1)
      Symbols.insert(&Variable);
    if (isSharedVariable(&Variable) && escapes(Variable))
      Escaping.insert(&Variable);
  }
}

uint32_t Variables::indexOf(const GlobalVariable &Symbol) {
  Symbols.insert(&Symbol);
  return find(Symbols, &Symbol) - Symbols.begin();
}

// It lies in the middle of a window of its own, so that an overrun is in no other variable.
static uint64_t standInAddress(const GlobalVariable &Variable) {
  constexpr unsigned WindowBits = 22, HashBits = 38;
  uint64_t Hash =
      xxh3_64bits((Variable.getParent()->getSourceFileName() + ":" + Variable.getName()).str());
  return GPU_SHARED_ADDRESSES | Hash >> (64 - HashBits) << WindowBits | 1 << (WindowBits - 1);
}

static Constant *genericAddress(const GlobalVariable &Variable) {
  return ConstantExpr::getAddrSpaceCast(const_cast<GlobalVariable *>(&Variable),
                                        PointerType::get(Variable.getContext(), Generic));
}

SmallVector<Constant *> Variables::describe(const VariableSet &SharedOnes, Sources &Places) const {
  SmallVector<Constant *> Rows;
  for (const GlobalVariable *Each : concat<const GlobalVariable *const>(Symbols, SharedOnes)) {
    IRBuilder<> B(Each->getContext());
    bool IsShared = Each->getAddressSpace() == Shared;
    gpu_variable_kind Kind =
        Each->getAddressSpace() == Global ? GPU_DEVICE_VARIABLE : GPU_CONSTANT_VARIABLE;
    Rows.push_back(ConstantStruct::getAnon(
        {IsShared ? B.getInt64(standInAddress(*Each)) : genericAddress(*Each),
         B.getInt64(bytesOf(*Each)), B.getInt32(Places.addDeclaration(*Each)),
         B.getInt16(IsShared ? GPU_SHARED_VARIABLE : Kind), B.getInt16(Escaping.contains(Each))}));
  }
  return Rows;
}

std::pair<Value *, Value *> standInAddresses(IRBuilder<> &B, Value *Pointer,
                                             ArrayRef<const GlobalVariable *> Candidates) {
  auto AsNumber = [&](Value *V) {
    return B.CreatePtrToInt(B.CreateAddrSpaceCast(V, B.getPtrTy(Generic)), B.getInt64Ty());
  };
  Value *Address = AsNumber(Pointer), *Base = nullptr, *Offset = nullptr;
  for (const GlobalVariable *Each : Candidates) {
    Value *OwnBase = B.getInt64(standInAddress(*Each));
    Value *OwnOffset = B.CreateSub(Address, AsNumber(genericAddress(*Each)));
    // The pointer belongs to the last one that starts at or before it.
    Value *IsNearer = Base ? B.CreateICmpULT(OwnOffset, Offset) : nullptr;
    Base = Base ? B.CreateSelect(IsNearer, OwnBase, Base) : OwnBase;
    Offset = Offset ? B.CreateSelect(IsNearer, OwnOffset, Offset) : OwnOffset;
  }
  return {Base, B.CreateAdd(Base, Offset)};
}

} // namespace gpumemprof::device
