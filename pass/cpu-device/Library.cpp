// Calls into the bitcode that is built from library/, and links what was called.
#include "Library.h"
#include "widen/Primitives.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace gpumemprof::cpu {

Value *reinterpret(IRBuilder<> &B, Value *V, Type *To) {
  Type *From = V->getType();
  if (From == To)
    return V;
  if (From->isPtrOrPtrVectorTy() && To->isPtrOrPtrVectorTy())
    return B.CreateAddrSpaceCast(V, To);
  const DataLayout &Layout = B.GetInsertBlock()->getDataLayout();
  if (From->isPtrOrPtrVectorTy())
    return reinterpret(B, B.CreatePtrToInt(V, Layout.getIntPtrType(From)), To);
  if (To->isPtrOrPtrVectorTy())
    return B.CreateIntToPtr(reinterpret(B, V, Layout.getIntPtrType(To)), To);
  if (From->getPrimitiveSizeInBits() == To->getPrimitiveSizeInBits())
    return B.CreateBitCast(V, To);
  Value *Bits = B.CreateBitCast(V, B.getIntNTy(From->getPrimitiveSizeInBits()));
  return B.CreateBitCast(B.CreateZExtOrTrunc(Bits, B.getIntNTy(To->getPrimitiveSizeInBits())), To);
}

static void adapt(Function &F, const Device &Target) {
  for (StringRef Name : {"target-cpu", "target-features", "tune-cpu", "min-legal-vector-width"})
    F.removeFnAttr(Name);
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (auto *Load = dyn_cast<LoadInst>(&I); Load && Load->getPointerAddressSpace() == ReadOnly) {
      Load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(F.getContext(), {}));
      Load->setNoSanitizeMetadata();
    }
    if (primitiveOf(&I) == Primitive::WaveSize) {
      I.replaceAllUsesWith(ConstantInt::get(I.getType(), Target.WaveSize));
      I.eraseFromParent();
    }
  }
}

Library::Library(Module &M, const Device &Target) : M(M) {
  Expected<std::unique_ptr<Module>> Parsed = parseBitcodeFile(Target.Library, M.getContext());
  Bitcode = ExitOnError("gpu-memprof: error: the CPU device's library: ")(std::move(Parsed));
  Bitcode->setTargetTriple(M.getTargetTriple());
  Bitcode->setDataLayout(M.getDataLayout());
  while (!Bitcode->named_metadata_empty())
    Bitcode->eraseNamedMetadata(&*Bitcode->named_metadata_begin());
  for (Function &F : *Bitcode)
    adapt(F, Target);
}

bool Library::has(const Twine &Name) const {
  return Bitcode->getFunction(Name.str());
}

ArrayRef<Type *> Library::parametersOf(StringRef Name) const {
  return Bitcode->getFunction(Name)->getFunctionType()->params();
}

CallInst *Library::call(IRBuilder<> &B, const Twine &Name, ArrayRef<Value *> Args) {
  Function *Model = Bitcode->getFunction(Name.str());
  SmallVector<Value *> Converted;
  for (auto [Parameter, Arg] : zip_first(Model->getFunctionType()->params(), Args))
    Converted.push_back(reinterpret(B, Arg, Parameter));
  CallInst *Call =
      B.CreateCall(M.getOrInsertFunction(Model->getName(), Model->getFunctionType()), Converted);
  if (Model->getName().starts_with(BuiltinPrefix))
    BuiltinCalls.push_back(Call);
  return Call;
}

void Library::link() {
  if (Linker::linkModules(M, std::move(Bitcode), Linker::LinkOnlyNeeded))
    report_fatal_error("gpu-memprof: the CPU device's library cannot be linked");
  while (!BuiltinCalls.empty()) {
    InlineFunctionInfo Info;
    InlineFunction(*BuiltinCalls.pop_back_val(), Info, /*MergeAttributes=*/false, nullptr,
                   /*InsertLifetime=*/false);
    for (CallBase *Inner : Info.InlinedCallSites) {
      const Function *Callee = Inner->getCalledFunction();
      if (!Callee->isDeclaration())
        BuiltinCalls.push_back(cast<CallInst>(Inner));
      else if (Inner->doesNotReturn())
        refuse(Callee->getName(), Inner); // The library names what it lacks in this way.
    }
  }
}

} // namespace gpumemprof::cpu
