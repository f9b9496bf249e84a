// What must happen before optimisation: registration on the host, marks on the device.
#include "Compat.h"
#include "device/Passes.h"
#include "device/Plan.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace gpumemprof::device {

// printf, assert and malloc talk to the host through memory, which is not the program's doing.
static void markDeviceLibrary(Module &M) {
  for (Function &F : M)
    if (F.getName().starts_with("__ockl_") && !F.getName().contains("atomic"))
      for (Instruction &I : instructions(F))
        if (I.mayReadOrWriteMemory())
          I.setNoSanitizeMetadata();
}

namespace {

// Clang registers kernels by calls in a constructor or, for the linker wrapper, by entries in a
// section. Either way we add ordinary registrations, which the runtime knows by their names.
class Registrar {
public:
  Registrar(Module &M, uint64_t Features) : M(M), B(M.getContext()), Features(Features) {}

  void extendCalls(StringRef Api) {
    Function *Register = M.getFunction(("__" + Api + "RegisterFunction").str());
    if (!Register || Register->use_empty())
      return;
    SmallVector<CallInst *> Calls;
    for (User *Each : Register->users())
      if (auto *Call = dyn_cast<CallInst>(Each); Call && Call->getCalledFunction() == Register)
        Calls.push_back(Call);

    enum { ModuleArg, HandleArg, DeviceNameArg, NameArg };
    Type *Pointer = B.getPtrTy(), *Int = B.getInt32Ty();
    FunctionCallee RegisterVar =
        M.getOrInsertFunction(("__" + Api + "RegisterVar").str(), B.getVoidTy(), Pointer, Pointer,
                              Pointer, Pointer, Int, B.getInt64Ty(), Int, Int);
    for (CallInst *Call : Calls) {
      StringRef Kernel;
      if (!getConstantStringInfo(Call->getArgOperand(NameArg), Kernel))
        continue;
      B.SetInsertPoint(Call);
      for (StringRef Suffix : CloneSuffixes) {
        auto *Clone = B.Insert(cast<CallInst>(Call->clone()));
        Constant *Name = text(Kernel + Suffix);
        Clone->setArgOperand(HandleArg, newHandle());
        Clone->setArgOperand(DeviceNameArg, Name);
        Clone->setArgOperand(NameArg, Name);
      }
      Constant *Name = text(Kernel + GPU_PLAN_SUFFIX);
      B.CreateCall(RegisterVar, {Call->getArgOperand(ModuleArg), newShadow(), Name, Name,
                                 /*extern*/ B.getInt32(0), B.getInt64(sizeof(gpu_plan)),
                                 /*constant*/ B.getInt32(0), /*global*/ B.getInt32(0)});
    }
  }

  void extendEntries() {
    SmallVector<GlobalVariable *> Kernels;
    for (GlobalVariable &Entry : M.globals())
      if (isGpuEntry(Entry) && field(Entry, SizeField)->isNullValue())
        Kernels.push_back(&Entry);
    for (GlobalVariable *Entry : Kernels) {
      StringRef Kernel;
      if (!getConstantStringInfo(field(*Entry, NameField), Kernel))
        continue;
      for (StringRef Suffix : CloneSuffixes)
        addEntry(*Entry, newHandle(), text(Kernel + Suffix), 0);
      addEntry(*Entry, newShadow(), text(Kernel + GPU_PLAN_SUFFIX), sizeof(gpu_plan));
    }
  }

private:
  static constexpr StringLiteral CloneSuffixes[] = {GPU_BLOCKS_SUFFIX, GPU_LOOKUP_SUFFIX};

  // Counted from an entry's first pointer: other fields come before it in some versions.
  enum EntryField { AddressField, NameField, SizeField };

  static unsigned indexOf(const GlobalVariable &Entry, EntryField Field) {
    ArrayRef<Type *> Types = cast<StructType>(Entry.getValueType())->elements();
    return find_if(Types, [](Type *T) { return T->isPointerTy(); }) - Types.begin() + Field;
  }

  static Constant *field(const GlobalVariable &Entry, EntryField Field) {
    return Entry.getInitializer()->getAggregateElement(indexOf(Entry, Field));
  }

  // OpenMP's target regions have entries too, but their kernels have no clones.
  static bool isGpuEntry(const GlobalVariable &Entry) {
    auto *Type = dyn_cast<StructType>(Entry.getValueType());
    return Type && Type->hasName() && Type->getName().contains("__tgt_offload_entry") &&
           Entry.hasInitializer() && !Entry.getName().contains("__omp_offloading");
  }

  void addEntry(const GlobalVariable &Model, Constant *Address, Constant *Name, uint64_t Bytes) {
    auto *Type = cast<StructType>(Model.getValueType());
    SmallVector<Constant *> Fields;
    for (unsigned I = 0; I < Type->getNumElements(); ++I)
      Fields.push_back(Model.getInitializer()->getAggregateElement(I));
    Fields[indexOf(Model, AddressField)] = Address;
    Fields[indexOf(Model, NameField)] = Name;
    Fields[indexOf(Model, SizeField)] = B.getInt64(Bytes);
    GlobalVariable *Entry = newVariable(ConstantStruct::get(Type, Fields));
    Entry->setConstant(Model.isConstant());
    Entry->setSection(Model.getSection());
    Entry->setAlignment(Model.getAlign());
    appendToUsed(M, Entry);
  }

  GlobalVariable *newVariable(Constant *Initial) {
    return new GlobalVariable(M, Initial->getType(), false, GlobalValue::InternalLinkage, Initial,
                              "__gpu_memprof_registered");
  }
  Constant *newHandle() { return newVariable(B.getInt64(0)); }
  Constant *newShadow() {
    gpu_plan Shadow = {};
    Shadow.features = Features;
    return newVariable(planConstant(M.getContext(), Shadow));
  }
  Constant *text(const Twine &Text) { return B.CreateGlobalString(Text.str(), "", 0, &M); }

  Module &M;
  IRBuilder<> B;
  uint64_t Features;
};

} // namespace

PreservedAnalyses PreparePass::run(Module &M, ModuleAnalysisManager &) {
  if (Chosen.Counting == Mode::Off || M.getNamedGlobal("__gpu_memprof_registered"))
    return PreservedAnalyses::all();
  if (tripleOf(M).isAMDGCN() || tripleOf(M).isNVPTX()) {
    markDeviceLibrary(M);
  } else {
    Registrar Host(M, Chosen.features());
    Host.extendCalls("hip");
    Host.extendCalls("cuda");
    Host.extendEntries();
  }
  return PreservedAnalyses::none();
}

} // namespace gpumemprof::device
