// Goes through the statements of inline PTX: declarations, labels, guards and instructions.
#include "ptx/Translate.h"
#include "ptx/Intrinsics.h"
#include "ptx/Operation.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace gpumemprof::cpu {

using ptx::Statement;

static std::string libraryNameOf(const Operation &Op) {
  return (BuiltinPrefix + "ptx_" + Op.Opcode + "_" + join(Op.Modifiers, "_")).str();
}

static void emitFromLibrary(Operation &Op) {
  std::string Name = libraryNameOf(Op);
  ArrayRef<Type *> Parameters = Op.Lib.parametersOf(Name);
  Op.require(Op.Operands.size() == Parameters.size() + 1);
  SmallVector<Value *> Args;
  for (Type *T : Parameters)
    Args.push_back(Op.in(Args.size() + 1, T));
  Op.out(Op.Lib.call(Op.B, Name, Args));
  Op.takeAll();
}

static Emitter pureEmitter(const Operation &Op) {
  if (Op.hasFloatType() && floatEmitter(Op.Opcode))
    return floatEmitter(Op.Opcode);
  return integerEmitter(Op.Opcode);
}

static Emitter otherEmitter(const Operation &Op) {
  if (Op.Lib.has(libraryNameOf(Op)))
    return emitFromLibrary;
  return memoryEmitter(Op.Opcode) ? memoryEmitter(Op.Opcode) : warpEmitter(Op.Opcode);
}

namespace {

// The new code goes before the call, which moves to a new block with each branch.
class Translator {
public:
  Translator(CallInst &Call, ArrayRef<Value *> Inputs, RegisterScope &OfFunction, Library &Lib)
      : Call(Call), B(&Call), Regs(Call, Inputs, OfFunction, B, Lib), Lib(Lib) {}

  Value *run(ArrayRef<Statement> Statements) {
    for (const Statement &S : Statements)
      if (S.Kind == Statement::Label && !Labels.try_emplace(S.Opcode, newBlock()).second)
        refuse("two labels '" + S.Opcode + "' in one piece of PTX", &Call);
    for (const Statement &S : Statements)
      translate(S);
    return Regs.results();
  }

private:
  BasicBlock *newBlock() { return BasicBlock::Create(B.getContext(), "", Call.getFunction()); }

  // Returns the branch from the code so far to the rest, where the builder then is.
  BranchInst *endBlock() {
    BasicBlock *Before = Call.getParent();
    Before->splitBasicBlock(&Call);
    B.SetInsertPoint(&Call);
    return cast<BranchInst>(Before->getTerminator());
  }

  // Returns the block that the other lanes go to.
  BasicBlock *branchIf(Value *Condition, BasicBlock *Target) {
    BranchInst *Plain = endBlock();
    IRBuilder<>(Plain).CreateCondBr(Condition, Target, Call.getParent());
    Plain->eraseFromParent();
    return Call.getParent();
  }

  void translate(const Statement &S) {
    Operation Op(S, Call, Regs, B, Lib);
    switch (S.Kind) {
    case Statement::OpenScope:
      return Regs.openScope();
    case Statement::CloseScope:
      return Regs.closeScope();
    case Statement::Label:
      endBlock()->setSuccessor(0, Labels.at(S.Opcode));
      IRBuilder<>(Labels.at(S.Opcode)).CreateBr(Call.getParent());
      return;
    case Statement::Directive:
      declare(Op);
      break;
    case Statement::Instruction:
      emit(Op, S.Guard ? Op.read(*S.Guard, B.getInt1Ty()) : nullptr);
    }
    Op.require(Op.Modifiers.empty());
  }

  void declare(Operation &Op) {
    if (Op.Opcode == "pragma")
      return;
    Op.require(Op.Opcode == "reg");
    Type *T = B.getIntNTy(Op.takeType().bits());
    for (const ptx::Operand &Name : Op.Operands) {
      if (!Name.Number)
        Regs.declare(Name.Text, T);
      for (uint64_t Index = 0; Index < Name.Number; ++Index)
        Regs.declare(Name.Text.str() + utostr(Index), T);
    }
  }

  void emit(Operation &Op, Value *Guard) {
    if (Op.Opcode == "bra") {
      Op.take("uni");
      Op.require(Labels.contains(Op.operand(0).Text));
      branchIf(Guard ? Guard : B.getTrue(), Labels.at(Op.operand(0).Text));
    } else if (Emitter Pure = pureEmitter(Op)) {
      Regs.Guard = Guard;
      Pure(Op);
      Regs.Guard = nullptr;
    } else {
      Op.require(otherEmitter(Op));
      emitIf(Guard, Op, otherEmitter(Op));
    }
  }

  void emitIf(Value *Guard, Operation &Op, Emitter Emit) {
    if (!Guard)
      return Emit(Op);
    BasicBlock *Then = newBlock(), *Rest = branchIf(Guard, Then);
    B.SetInsertPoint(Then);
    Emit(Op);
    B.CreateBr(Rest);
    B.SetInsertPoint(&Call);
  }

  CallInst &Call;
  IRBuilder<> B;
  Registers Regs;
  Library &Lib;
  StringMap<BasicBlock *> Labels;
};

} // namespace

static SmallVector<Value *> inputsOf(CallInst &Call) {
  SmallVector<Value *> Inputs;
  if (auto *Assembly = dyn_cast<InlineAsm>(Call.getCalledOperand())) {
    for (const InlineAsm::ConstraintInfo &Constraint : Assembly->ParseConstraints()) {
      if (Constraint.isIndirect)
        refuse("inline PTX with an operand in memory", &Call);
      Inputs.push_back(ptx::inputOf(Call, Inputs.size()));
    }
  } else {
    Inputs.resize(resultTypesOf(Call).size());
    Inputs.append(Call.arg_begin(), Call.arg_end());
  }
  return Inputs;
}

static std::string ptxOf(const CallInst &Call) {
  if (auto *Assembly = dyn_cast<InlineAsm>(Call.getCalledOperand()))
    return StringRef(Assembly->getAsmString()).str() + ";";
  const Function *Callee = Call.getCalledFunction();
  return Callee && Callee->getName().starts_with("llvm.nvvm.") ? ptxOfIntrinsic(Call) : "";
}

static void translateCall(CallInst &Call, StringRef Text, RegisterScope &OfFunction, Library &Lib) {
  std::optional<std::vector<Statement>> Statements = ptx::parse(Text);
  if (!Statements)
    refuse("the inline assembly '" + Text.trim().split('\n').first.rtrim(';') + "'", &Call);
  if (Value *Result = Translator(Call, inputsOf(Call), OfFunction, Lib).run(*Statements))
    Call.replaceAllUsesWith(Result);
  Call.eraseFromParent();
}

void translatePtx(Module &M, Library &Lib) {
  for (Function &F : M) {
    SmallVector<CallInst *> Calls;
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallInst>(&I))
        Calls.push_back(Call);
    RegisterScope OfFunction;
    for (CallInst *Call : Calls)
      if (std::string Text = ptxOf(*Call); !Text.empty())
        translateCall(*Call, Text, OfFunction, Lib);
  }
}

} // namespace gpumemprof::cpu
