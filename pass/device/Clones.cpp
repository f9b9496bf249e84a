// Makes the clones that count: of kernels, and of the functions that they call.
#include "device/Clones.h"
#include "device/Accesses.h"

#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace gpumemprof::device {

static constexpr StringLiteral FunctionSuffix = "__gpu_memprof_counting";
static constexpr unsigned GlobalAddressSpace = 1;

// The device's libraries and its driver define these. Their accesses are not the program's.
static bool isSystemFunction(const Function &F) {
  static constexpr StringLiteral Names[] = {"malloc", "free", "printf", "vprintf"};
  return F.isIntrinsic() || F.getName().starts_with("__") || F.getName().starts_with("cuda") ||
         is_contained(Names, F.getName());
}

static Function *calleeOf(const CallBase &Call) {
  auto *Callee = dyn_cast<Function>(Call.getCalledOperand()->stripPointerCastsAndAliases());
  return Callee && Callee->getFunctionType() == Call.getFunctionType() ? Callee : nullptr;
}

static bool canBeCloned(const Function &F) {
  return !isKernel(F) && !F.isVarArg() && !F.hasFnAttribute(Attribute::Naked);
}

Clones::Clones(Module &M, bool WithShared) {
  DenseMap<Function *, SmallVector<Function *>> Callers;
  SmallVector<Function *> Exported;
  for (Function &F : make_filter_range(M, canBeCloned)) {
    if (F.isDeclaration() ? !isSystemFunction(F) : hasAccesses(F, WithShared))
      NeedClones.insert(&F);
    if (F.hasAddressTaken())
      AddressTaken.push_back(&F);
    if (!F.isDeclarationForLinker() && !F.isDiscardableIfUnused() && !isSystemFunction(F))
      Exported.push_back(&F);
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I); Call && calleeOf(*Call))
        Callers[calleeOf(*Call)].push_back(&F);
  }
  for (size_t Next = 0; Next < NeedClones.size(); ++Next)
    for (Function *Caller : Callers.lookup(NeedClones[Next]))
      NeedClones.insert(Caller);
  // With -fgpu-rdc, other modules look for these.
  for (Function *F : Exported)
    cloneOf(*F);
}

// What the optimiser learnt about a function that counting makes untrue.
static AttributeMask untrueAttributes() {
  AttributeMask Untrue;
  Untrue.addAttribute(Attribute::Memory)
      .addAttribute(Attribute::Speculatable)
      .addAttribute(Attribute::NoSync)
      .addAttribute("amdgpu-no-workgroup-id-x")
      .addAttribute("amdgpu-no-workitem-id-x")
      .addAttribute("amdgpu-no-cluster-id-x");
  return Untrue;
}

static Function *declareClone(Function &F, StringRef Suffix) {
  SmallVector<Type *> Parameters(F.getFunctionType()->params());
  Parameters.push_back(PointerType::get(F.getContext(), GlobalAddressSpace));
  auto *Clone = Function::Create(FunctionType::get(F.getReturnType(), Parameters, false),
                                 F.getLinkage(), F.getName() + Suffix, F.getParent());
  Clone->copyAttributesFrom(&F);
  if (F.hasComdat())
    Clone->setComdat(F.getParent()->getOrInsertComdat(Clone->getName()));
  return Clone;
}

static void copyBody(Function &F, Function &Clone) {
  ValueToValueMapTy Copies;
  for (auto [Old, New] : zip_first(F.args(), Clone.args()))
    Copies[&Old] = &New;
  SmallVector<ReturnInst *> Returns;
  CloneFunctionInto(&Clone, &F, Copies, CloneFunctionChangeType::LocalChangesOnly, Returns);
  Clone.removeFnAttrs(untrueAttributes());
  Clone.setConvergent();
}

static SmallVector<MDNode *> annotationsOf(const Function &Kernel) {
  SmallVector<MDNode *> Found;
  if (NamedMDNode *All = Kernel.getParent()->getNamedMetadata("nvvm.annotations"))
    copy_if(All->operands(), std::back_inserter(Found), [&](const MDNode *Annotation) {
      return mdconst::dyn_extract_or_null<Function>(Annotation->getOperand(0)) == &Kernel;
    });
  return Found;
}

static Function *declareKernelClone(Function &Kernel, StringRef Suffix) {
  Function *Clone = declareClone(Kernel, Suffix);
  for (MDNode *Annotation : annotationsOf(Kernel)) {
    SmallVector<Metadata *> Operands(Annotation->operands());
    Operands[0] = ValueAsMetadata::get(Clone);
    Kernel.getParent()
        ->getNamedMetadata("nvvm.annotations")
        ->addOperand(MDNode::get(Kernel.getContext(), Operands));
  }
  return Clone;
}

Function *Clones::cloneKernel(Function &Kernel, StringRef Suffix) {
  Function *Clone = declareKernelClone(Kernel, Suffix);
  copyBody(Kernel, *Clone);
  return Clone;
}

void liftRegisterBounds(Function &Kernel) {
  static constexpr StringLiteral Bounds[] = {"maxntid", "minctasm", "maxnreg"};
  for (StringRef Bound : Bounds)
    Kernel.removeFnAttr(("nvvm." + Bound).str());
  // Older versions of LLVM have an annotation for each.
  NamedMDNode *All = Kernel.getParent()->getNamedMetadata("nvvm.annotations");
  if (!All)
    return;
  SmallVector<MDNode *> Kept(All->operands());
  for (MDNode *Annotation : annotationsOf(Kernel)) {
    StringRef Name = cast<MDString>(Annotation->getOperand(1))->getString();
    if (any_of(Bounds, [&](StringRef Bound) { return Name.starts_with(Bound); }))
      erase(Kept, Annotation);
  }
  All->clearOperands();
  for (MDNode *Annotation : Kept)
    All->addOperand(Annotation);
}

void Clones::addEmptyClone(Function &Kernel, StringRef Suffix) {
  Function *Clone = declareKernelClone(Kernel, Suffix);
  IRBuilder<>(BasicBlock::Create(Kernel.getContext(), "", Clone)).CreateRetVoid();
}

static void callOriginal(Function &F, Function &Fallback) {
  Fallback.setLinkage(GlobalValue::LinkOnceAnyLinkage);
  Fallback.removeFnAttrs(untrueAttributes());
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "", &Fallback));
  CallInst *Call =
      B.CreateCall(&F, SmallVector<Value *>(make_pointer_range(drop_end(Fallback.args()))));
  Call->setAttributes(F.getAttributes().removeFnAttributes(F.getContext()));
  Call->setCallingConv(F.getCallingConv());
  B.CreateRet(F.getReturnType()->isVoidTy() ? nullptr : Call);
}

Function *Clones::cloneOf(Function &Callee) {
  Function *&Clone = Made[&Callee];
  if (Clone)
    return Clone;
  Clone = declareClone(Callee, FunctionSuffix);
  if (Callee.isDeclaration()) {
    callOriginal(Callee, *Clone);
    Fallbacks.push_back(Clone);
    return Clone;
  }
  copyBody(Callee, *Clone);
  if (Callee.isDiscardableIfUnused()) {
    Clone->setComdat(nullptr);
    Clone->setLinkage(GlobalValue::InternalLinkage);
  }
  New.push_back(Clone);
  return Clone;
}

static SmallVector<CallInst *> callsIn(Function &F) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I); Call && !Call->isInlineAsm())
      Calls.push_back(Call);
  return Calls;
}

void Clones::resolvePointers(Function &Clone) {
  for (CallInst *Call : callsIn(Clone)) {
    if (Call->isMustTailCall())
      Call->setTailCallKind(CallInst::TCK_None);
    if (calleeOf(*Call))
      continue;
    for (Function *Target : AddressTaken)
      if (Target->getFunctionType() == Call->getFunctionType())
        promoteCallWithIfThenElse(*Call, Target);
  }
}

bool Clones::callsCountedCode(Function &F) const {
  return any_of(callsIn(F), [&](CallInst *Call) { return NeedClones.contains(calleeOf(*Call)); });
}

void Clones::redirectCalls(Function &Clone) {
  for (CallInst *Call : callsIn(Clone)) {
    Function *Callee = calleeOf(*Call);
    if (!NeedClones.contains(Callee))
      continue;
    SmallVector<Value *> Args(Call->args());
    Args.push_back(slotOf(Clone));
    CallInst *Counting = IRBuilder<>(Call).CreateCall(cloneOf(*Callee), Args);
    Counting->setAttributes(Call->getAttributes());
    Counting->removeFnAttrs(untrueAttributes());
    Counting->setCallingConv(Call->getCallingConv());
    Call->replaceAllUsesWith(Counting);
    Call->eraseFromParent();
  }
}

} // namespace gpumemprof::device
