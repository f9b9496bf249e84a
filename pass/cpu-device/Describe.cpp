// Describes a module and its kernels to the runtime, in the structures of abi/cpu_device.h.
#include "Describe.h"
#include "Reachable.h"
#include "common/KernelArguments.h"
#include "widen/Primitives.h"

#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace gpumemprof::cpu {

static uint64_t sizeOf(const GlobalVariable &Variable) {
  return Variable.getDataLayout().getTypeAllocSize(Variable.getValueType());
}

static void measureMemory(Function &F, Kernel &Described) {
  for (GlobalValue *Value : reachableFrom(&F)) {
    if (auto *Variable = dyn_cast<GlobalVariable>(Value))
      Described.SharedBytes += Variable->getAddressSpace() == Shared ? sizeOf(*Variable) : 0;
    if (auto *Callee = dyn_cast<Function>(Value))
      for (Instruction &I : instructions(Callee))
        if (auto *Local = dyn_cast<AllocaInst>(&I))
          Described.PrivateBytes +=
              Local->getAllocationSize(F.getDataLayout()).value_or(TypeSize::getFixed(0));
  }
  uint64_t SharedLimit = (isForNvidia(F) ? 48 : 64) << 10;
  if (Described.SharedBytes > SharedLimit)
    refuse("a kernel with " + Twine(Described.SharedBytes) +
               " bytes of shared memory (the limit is " + Twine(SharedLimit) + ")",
           &F.getEntryBlock().back());
}

static uint64_t maxGroupSize(const Function &F) {
  StringRef Range = F.getFnAttribute("amdgpu-flat-work-group-size").getValueAsString();
  uint64_t Most;
  if (!F.getFnAttribute("nvvm.maxntid").getValueAsString().getAsInteger(10, Most))
    return Most;
  return Range.split(',').second.getAsInteger(10, Most) ? 1024 : Most;
}

Kernel packArguments(Function &F) {
  Kernel Described;
  Described.Name = F.getName();
  Described.MaxGroupSize = maxGroupSize(F);
  measureMemory(F, Described);

  IRBuilder<> B(&F.getEntryBlock(), F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  auto *Packed = Function::Create(FunctionType::get(B.getVoidTy(), B.getPtrTy(ReadOnly), false),
                                  F.getLinkage(), "", F.getParent());
  Packed->takeName(&F);
  Packed->setSubprogram(F.getSubprogram());
  Packed->addFnAttr(KernelAttribute);
  Packed->splice(Packed->end(), &F);
  if (F.hasFnAttribute(Attribute::Cold))
    Packed->addFnAttr(Attribute::Cold);

  for (auto [Parameter, Where] : zip_equal(F.args(), layOutArguments(F))) {
    Described.Arguments.push_back({Where.offset, Where.bytes});
    Described.ArgumentBytes = Where.offset + Where.bytes;
    Value *Address = B.CreatePtrAdd(Packed->getArg(0), B.getInt64(Where.offset));
    if (structTypeOf(Parameter)) {
      Parameter.replaceAllUsesWith(B.CreateAddrSpaceCast(Address, Parameter.getType()));
      continue;
    }
    LoadInst *Load = B.CreateLoad(Parameter.getType(), Address);
    Load->setNoSanitizeMetadata();
    Parameter.replaceAllUsesWith(Load);
  }
  F.replaceAllUsesWith(Packed);
  F.eraseFromParent();
  return Described;
}

namespace {

// All fields of the structures are pointers or 64-bit numbers, but for cpu_location's.
class Describer {
public:
  explicit Describer(Module &M) : M(M), B(M.getContext()) {}

  Constant *kernel(const Kernel &K, const WideModule &Wide) {
    SmallVector<Constant *> Arguments;
    for (cpu_argument Argument : K.Arguments)
      Arguments.push_back(record({number(Argument.offset), number(Argument.bytes)}));
    Function *Code = M.getFunction(K.Name);
    // A clone that counts goes by the name of the program's kernel.
    std::string Shown = demangle(StringRef(K.Name).split("__gpu_memprof_").first);
    return record({text(K.Name), text(Shown), Code, table(Arguments), number(Arguments.size()),
                   number(K.ArgumentBytes), number(K.SharedBytes), number(K.PrivateBytes),
                   number(K.MaxGroupSize), number(Wide.StackBytes.lookup(Code))});
  }

  Constant *variable(GlobalVariable &Variable) {
    return record({text(Variable.getName()), ConstantExpr::getPointerCast(&Variable, B.getPtrTy()),
                   number(sizeOf(Variable))});
  }

  Constant *locations(const Locations &Known) {
    SmallVector<uint32_t> Words;
    for (cpu_location Row : Known.rows())
      Words.append({Row.file, Row.line, Row.inlined_at});
    return constant(ConstantDataArray::get(M.getContext(), Words));
  }

  Constant *files(const Locations &Known) {
    SmallVector<Constant *> Names;
    for (StringRef File : Known.files())
      Names.push_back(text(File));
    return table(Names);
  }

  void module(const Device &Target, const Contents &All, const WideModule &Wide) {
    SmallVector<Constant *> Kernels, Variables;
    for (const Kernel &K : All.Kernels)
      Kernels.push_back(kernel(K, Wide));
    for (GlobalVariable *Variable : All.Variables)
      Variables.push_back(variable(*Variable));
    GlobalVariable *Module = constant(
        record({number(CPU_ABI_VERSION), text(Target.Architecture), number(Target.WaveSize),
                number(Target.HasAvx2), number(All.SharedBytes), number(Wide.LargestFrameBytes),
                table(Kernels), number(Kernels.size()), table(Variables), number(Variables.size()),
                locations(Wide.Lines), files(Wide.Lines)}));
    Module->setName(CPU_MODULE_NAME);
    Module->setLinkage(GlobalValue::ExternalLinkage);
  }

private:
  GlobalVariable *constant(Constant *Value) {
    return new GlobalVariable(M, Value->getType(), true, GlobalValue::PrivateLinkage, Value, "",
                              nullptr, GlobalValue::NotThreadLocal, Generic);
  }
  Constant *number(uint64_t Value) { return B.getInt64(Value); }
  Constant *text(StringRef Text) {
    return constant(ConstantDataArray::getString(M.getContext(), Text));
  }
  Constant *record(ArrayRef<Constant *> Fields) {
    return ConstantStruct::getAnon(M.getContext(), Fields);
  }
  Constant *table(ArrayRef<Constant *> Rows) { return constant(record(Rows)); }

  Module &M;
  IRBuilder<> B;
};

} // namespace

void describe(Module &M, const Device &Target, const Contents &All, const WideModule &Wide) {
  Describer(M).module(Target, All, Wide);
}

} // namespace gpumemprof::cpu
