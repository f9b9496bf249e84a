// Does the part of NVIDIA's code generator that is not about instructions.
#include "Nvptx.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace gpumemprof::cpu {

// Older versions of LLVM say these things in a list of their own.
static void readAnnotations(Module &M) {
  NamedMDNode *All = M.getNamedMetadata("nvvm.annotations");
  if (!All)
    return;
  for (const MDNode *Row : All->operands()) {
    auto *F = mdconst::dyn_extract_or_null<Function>(Row->getOperand(0));
    for (unsigned Key = 1; F && Key + 1 < Row->getNumOperands(); Key += 2) {
      auto *Number = mdconst::dyn_extract_or_null<ConstantInt>(Row->getOperand(Key + 1));
      if (Row->getOperand(Key).equalsStr("kernel"))
        F->setCallingConv(CallingConv::PTX_Kernel);
      else if (Number && Row->getOperand(Key).equalsStr("maxntidx"))
        F->addFnAttr("nvvm.maxntid", utostr(Number->getZExtValue()));
    }
  }
  All->eraseFromParent();
}

// Lanes share a kernel's arguments, and a caller's struct is its own.
static void copyStructArguments(Function &F) {
  IRBuilder<> B(&F.getEntryBlock(), F.getEntryBlock().begin());
  bool IsKernel = F.getCallingConv() == CallingConv::PTX_Kernel;
  for (Argument &Parameter : F.args()) {
    if (!Parameter.hasByValAttr() || (IsKernel && Parameter.onlyReadsMemory()))
      continue;
    Type *Struct = Parameter.getParamByValType();
    AllocaInst *Copy = B.CreateAlloca(Struct);
    Copy->setAlignment(std::max(Copy->getAlign(), Parameter.getParamAlign().valueOrOne()));
    Parameter.replaceAllUsesWith(Copy);
    B.CreateMemCpy(Copy, Align(1), &Parameter, Align(1),
                   F.getDataLayout().getTypeAllocSize(Struct));
    Parameter.removeAttr(Attribute::ReadNone);
    Parameter.removeAttr(Attribute::WriteOnly);
    if (!IsKernel)
      Parameter.removeAttr(Attribute::ByVal);
  }
}

static void passStructsByAddress(CallInst &Call) {
  for (unsigned Index = 0; Index < Call.arg_size(); ++Index) {
    if (!Call.getAttributes().hasParamAttr(Index, Attribute::ByVal))
      continue;
    for (Attribute::AttrKind Kind : {Attribute::ByVal, Attribute::ReadNone, Attribute::WriteOnly})
      Call.removeParamAttr(Index, Kind);
    Call.removeFnAttr(Attribute::Memory);
    Call.setTailCall(false);
  }
}

// libdevice asks in this way for the card, and for options that are off unless a flag says so.
static void answerReflection(CallInst &Call, const Device &Target) {
  StringRef Question, Digits = StringRef(Target.Architecture).drop_front(strlen("sm_"));
  getConstantStringInfo(Call.getArgOperand(0)->stripPointerCasts(), Question);
  Metadata *Flushes = Call.getModule()->getModuleFlag("nvvm-reflect-ftz");
  uint64_t Answer = 0;
  if (Question == "__CUDA_ARCH" && !Digits.consumeInteger(10, Answer))
    Answer *= 10;
  else if (Question == "__CUDA_FTZ" && Flushes)
    Answer = mdconst::extract<ConstantInt>(Flushes)->getZExtValue();
  Call.replaceAllUsesWith(ConstantInt::get(Call.getType(), Answer));
  Call.eraseFromParent();
}

void normaliseNvptx(Module &M, const Device &Target) {
  readAnnotations(M);
  // threadIdx and its kin are empty objects, of which unoptimised code takes the address.
  for (GlobalVariable &Variable : M.globals()) {
    if (!Variable.hasExternalWeakLinkage())
      continue;
    Variable.setLinkage(GlobalValue::InternalLinkage);
    Variable.setInitializer(Constant::getNullValue(Variable.getValueType()));
  }
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      auto *Call = dyn_cast<CallInst>(&I);
      if (Call && is_contained({"__nvvm_reflect", "llvm.nvvm.reflect"},
                               Call->getCalledOperand()->getName()))
        answerReflection(*Call, Target);
      else if (Call)
        passStructsByAddress(*Call);
    }
    // What a function was known to leave alone does not cover its structs.
    F.removeFnAttr(Attribute::Memory);
    copyStructArguments(F);
  }
}

} // namespace gpumemprof::cpu
