// Links the counting library into a device module, and calls it.
#include "device/Library.h"
#include "Compat.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

// From library/embed.S.
extern "C" const char AmdgcnLibrary[], NvptxLibrary[];
extern "C" const uint64_t AmdgcnLibraryBytes, NvptxLibraryBytes;

namespace gpumemprof::device {

static constexpr StringLiteral Prefix = "__gpu_memprof_";

// The library, made to agree with M about the target and its options.
static std::unique_ptr<Module> loadFor(const Module &M) {
  StringRef Bitcode = tripleOf(M).isNVPTX() ? StringRef(NvptxLibrary, NvptxLibraryBytes)
                                            : StringRef(AmdgcnLibrary, AmdgcnLibraryBytes);
  std::unique_ptr<Module> Lib =
      cantFail(parseBitcodeFile(MemoryBufferRef(Bitcode, "gpu-memprof"), M.getContext()));
  Lib->setTargetTriple(M.getTargetTriple());
  Lib->setDataLayout(M.getDataLayout());
  while (!Lib->named_metadata_empty())
    Lib->eraseNamedMetadata(&*Lib->named_metadata_begin());
  for (GlobalVariable &Variable : make_early_inc_range(Lib->globals()))
    if (Variable.use_empty())
      Variable.eraseFromParent();
  return Lib;
}

static void takeTargetOf(const Module &M, Function &F) {
  auto Model = find_if(M, [](const Function &User) { return User.hasFnAttribute("target-cpu"); });
  for (StringRef Name : {"target-cpu", "target-features"}) {
    F.removeFnAttr(Name);
    if (Model != M.end() && Model->hasFnAttribute(Name))
      F.addFnAttr(Model->getFnAttribute(Name));
  }
}

Library::Library(Module &M) : M(M) {
  std::unique_ptr<Module> Lib = loadFor(M);
  SmallVector<std::string> Names;
  for (Function &F : *Lib) {
    if (F.isIntrinsic())
      continue;
    if (F.hasLocalLinkage())
      F.setName(Prefix + F.getName());
    takeTargetOf(M, F);
    for (Instruction &I : instructions(F))
      if (isa<LoadInst, StoreInst>(I))
        I.setNoSanitizeMetadata();
    Names.push_back(F.getName().str());
  }
  if (Linker::linkModules(M, std::move(Lib)))
    report_fatal_error("gpu-memprof: the program defines a name that starts with " + Prefix);

  for (StringRef Name : Names) {
    Function *F = M.getFunction(Name);
    if (!F->isDeclaration())
      F->setLinkage(GlobalValue::InternalLinkage);
    Functions.push_back(F);
  }
}

static Value *convert(IRBuilder<> &B, Value *V, Type *To) {
  if (To->isPointerTy())
    return B.CreatePointerBitCastOrAddrSpaceCast(V, To);
  return V->getType()->isPointerTy() ? B.CreatePtrToInt(V, To) : B.CreateZExtOrTrunc(V, To);
}

Value *Library::call(IRBuilder<> &B, StringRef Name, ArrayRef<Value *> Args) {
  Function *Callee = M.getFunction((Prefix + Name).str());
  SmallVector<Value *> Converted;
  for (auto [Arg, Parameter] : zip_equal(Args, Callee->args()))
    Converted.push_back(convert(B, Arg, Parameter.getType()));
  return Calls.emplace_back(B.CreateCall(Callee, Converted));
}

void Library::inlineCalls() {
  for (CallInst *Call : Calls) {
    InlineFunctionInfo Info;
    if (!Call->getFunction()->hasOptNone() &&
        !Call->getCalledFunction()->hasFnAttribute(Attribute::NoInline))
      InlineFunction(*Call, Info, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false);
  }
  Calls.clear();
}

void Library::dropUnused() {
  auto IsUnused = [](const Function *F) { return F->use_empty(); };
  for (Function **F; (F = find_if(Functions, IsUnused)) != Functions.end();) {
    (*F)->eraseFromParent();
    Functions.erase(F);
  }
}

} // namespace gpumemprof::device
