// Emits the calls into the runtime of naive and detail builds.
#include "host/Calls.h"

#include "abi/access_groups.h"
#include "abi/host_counters.h"
#include "common/Location.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace gpumemprof::host {

static constexpr uint64_t CopyWordBytes = 8;

static CallInst *emitCall(Instruction *Before, const Access &For, StringRef Name,
                          ArrayRef<Value *> Operands, Type *Result = nullptr) {
  SmallVector<Type *, 4> Types(map_range(Operands, [](Value *V) { return V->getType(); }));
  IRBuilder<> B(Before);
  B.SetCurrentDebugLocation(locationFor(*For.At));
  FunctionCallee Callee = Before->getModule()->getOrInsertFunction(
      Name, FunctionType::get(Result ? Result : B.getVoidTy(), Types, false));
  cast<Function>(Callee.getCallee())->addFnAttr(Attribute::NonLazyBind);
  CallInst *Call = B.CreateCall(Callee, Operands);
  Call->addFnAttr(Attribute::NoUnwind);
  Call->addFnAttr(Attribute::NoMerge); // Its return address names the access's line.
  return Call;
}

void emitNaiveCalls(ArrayRef<Access> Accesses) {
  for (const Access &Each : Accesses)
    emitCall(Each.At, Each, "__gpu_memprof_naive", {Each.Address});
}

static void emitSingle(const Group &Alone) {
  const Access &Each = *Alone.Members[0].Of;
  Value *Shape = IRBuilder<>(Each.At).getInt64(Each.Bytes << ABI_KIND_BITS | Each.Kinds);
  if (Alone.Turns)
    emitCall(Alone.Before, Each, "__gpu_memprof_loop",
             {Alone.Address, Alone.StepBytes, Alone.Turns, Shape});
  else
    emitCall(Alone.Before, Each, "__gpu_memprof_access", {Alone.Address, Shape});
}

template <typename Struct> static void append(std::string &Bytes, const Struct &Object) {
  Bytes.append(reinterpret_cast<const char *>(&Object), sizeof Object);
}

// An abi_group whose offsets count from `Low`.
static GlobalVariable *describe(const Group &Several, int64_t Low) {
  std::string Members;
  abi_group Header = {0, uint32_t(Several.Members.size())};
  for (auto [Each, Offset] : Several.Members) {
    append(Members, abi_member{0, uint16_t(Offset - Low), uint16_t(Each->Bytes),
                               uint16_t(Each->Count > 1 ? CopyWordBytes : Each->Bytes),
                               uint16_t(Each->Kinds)});
    Header.extent_bytes = std::max<uint32_t>(Header.extent_bytes, Offset - Low + Each->Bytes);
  }
  std::string Bytes;
  append(Bytes, Header);
  Function &F = *Several.Before->getFunction();
  Constant *Initial = ConstantDataArray::getString(F.getContext(), Bytes + Members, false);
  auto *Variable =
      new GlobalVariable(*F.getParent(), Initial->getType(), /*isConstant=*/false,
                         GlobalValue::PrivateLinkage, Initial, "__gpu_memprof_members");
  Variable->setAlignment(Align(alignof(abi_member)));
  return Variable;
}

static void emitSeveral(const Group &Several) {
  int64_t Low = 0;
  for (const Member &Each : Several.Members)
    Low = std::min(Low, Each.Offset);
  IRBuilder<> B(Several.Before);
  Value *Address = B.CreateGEP(B.getInt8Ty(), Several.Address, B.getInt64(Low));
  GlobalVariable *Described = describe(Several, Low);
  const Access &First = *Several.Members[0].Of;
  Value *IsDone = Several.Turns ? emitCall(Several.Before, First, "__gpu_memprof_group_loop",
                                           {Address, Several.StepBytes, Several.Turns, Described},
                                           B.getInt8Ty())
                                : emitCall(Several.Before, First, "__gpu_memprof_group",
                                           {Address, Described}, B.getInt8Ty());
  Instruction *Otherwise =
      SplitBlockAndInsertIfThen(B.CreateIsNull(IsDone), Several.Before, /*Unreachable=*/false,
                                MDBuilder(B.getContext()).createUnlikelyBranchWeights());
  B.SetInsertPoint(Otherwise);
  for (auto [Index, Each] : enumerate(Several.Members))
    emitCall(Otherwise, *Each.Of, "__gpu_memprof_member",
             {Address, Several.Turns ? Several.StepBytes : B.getInt64(0),
              Several.Turns ? Several.Turns : B.getInt64(1),
              B.CreateConstGEP1_64(B.getInt8Ty(), Described,
                                   sizeof(abi_group) + Index * sizeof(abi_member))});
}

void emitDetailCalls(ArrayRef<Group> Groups) {
  for (const Group &Each : Groups) {
    if (Each.Members.size() == 1 && Each.Members[0].Of->Count == 1)
      emitSingle(Each);
    else
      emitSeveral(Each);
  }
}

} // namespace gpumemprof::host
