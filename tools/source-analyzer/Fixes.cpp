// Finds the edits that follow a finding's advice, where the source shows them to be safe.
//
// A profile describes only one run, so it cannot show that. There are edits only for hipMalloc or
// cudaMalloc of a local pointer that is given to nothing but kernels, copies, sets and frees.
#include "Site.h"

#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

using namespace clang;
using namespace llvm;

namespace gpumemprof::source {
namespace {

enum class UseKind { Allocation, Free, IgnoredByKernel, Kernel, Transfer, Other };

struct Use {
  UseKind Kind;
  size_t Statement; // The index, in the allocation's block, of the statement that holds it.
  Path ToCall;
};

// "Malloc" for a call of hipMalloc or cudaMalloc; "" for a call of neither API.
StringRef apiName(const Stmt *Call) {
  StringRef Name = calleeName(Call);
  return Name.consume_front("hip") || Name.consume_front("cuda") ? Name : "";
}

bool isApi(const Stmt *Call, StringRef Name) {
  return apiName(Call) == Name;
}

const ValueDecl *referenced(const Stmt *S) {
  auto *Reference = dyn_cast<DeclRefExpr>(S);
  return Reference ? Reference->getDecl() : nullptr;
}

// Drops the casts and the offsets around the expression at the end of a path.
ArrayRef<const Stmt *> withoutArithmetic(ArrayRef<const Stmt *> Where) {
  while (Where.size() > 1) {
    const Stmt *Outer = Where.drop_back().back();
    auto *Sum = dyn_cast<BinaryOperator>(Outer);
    if (!isa<CastExpr, ParenExpr>(Outer) && !(Sum && Sum->isAdditiveOp()))
      break;
    Where = Where.drop_back();
  }
  return Where;
}

// `for (float *p : {a, b}) hipFree(p);`
bool isInListToFree(ArrayRef<const Stmt *> Where) {
  auto Loop = find_if(reverse(Where), [](const Stmt *S) { return isa<CXXForRangeStmt>(S); });
  if (Loop == Where.rend())
    return false;
  auto *For = cast<CXXForRangeStmt>(*Loop);
  bool OnlyFrees = is_contained(Where, For->getRangeStmt());
  walk(For->getBody(), [&](const Path &Inner) {
    ArrayRef<const Stmt *> Outer = withoutArithmetic(Inner).drop_back();
    if (referenced(Inner.back()) == For->getLoopVariable())
      OnlyFrees &= !Outer.empty() && isApi(Outer.back(), "Free");
  });
  return OnlyFrees;
}

bool kernelIgnores(const CUDAKernelCallExpr *Launch, const Stmt *Argument) {
  const FunctionDecl *Kernel = Launch->getDirectCallee();
  if (!Kernel || !Kernel->getBody(Kernel))
    return false;
  for (unsigned I = 0; I < Launch->getNumArgs() && I < Kernel->getNumParams(); ++I)
    if (Launch->getArg(I) == Argument)
      return !Kernel->getParamDecl(I)->isReferenced();
  return false;
}

class Fixer {
public:
  Fixer(const Site &Found, const VarDecl *Pointer)
      : Found(Found), Pointer(Pointer), Context(Pointer->getASTContext()),
        Sources(Context.getSourceManager()), Name(Pointer->getNameAsString()) {}

  json::Object find() {
    auto Holder = find_if(reverse(Found.Where), [&](const Stmt *S) {
      return isa<CompoundStmt>(S) && S->getBeginLoc().isFileID();
    });
    if (Holder == Found.Where.rend())
      return {};
    Block = cast<CompoundStmt>(*Holder);
    Text = Sources.getBufferData(Sources.getFileID(Block->getBeginLoc()));
    if (!findUses() || Uses.front().Kind != UseKind::Allocation || !json::isUTF8(Text))
      return {};
    if (isJustTheCall(Uses.front())) {
      removeAllocation();
      moveAllocation();
    }
    addFree();
    removeDeadWrite();
    return std::move(Fixes);
  }

private:
  const Stmt *statement(size_t Index) const { return Block->body_begin()[Index]; }

  UseKind classify(ArrayRef<const Stmt *> ToValue) const {
    const Stmt *Outer = ToValue.drop_back().back();
    if (is_contained(ToValue, Found.call()))
      return UseKind::Allocation;
    if (any_of(ToValue, [](const Stmt *S) { return isa<LambdaExpr>(S); }) ||
        cast<Expr>(ToValue.back())->isGLValue())
      return UseKind::Other;
    if (auto *Launch = dyn_cast<CUDAKernelCallExpr>(Outer))
      return kernelIgnores(Launch, ToValue.back()) ? UseKind::IgnoredByKernel : UseKind::Kernel;
    if (isApi(Outer, "Free") || (isa<InitListExpr>(Outer) && isInListToFree(ToValue)))
      return UseKind::Free;
    if (apiName(Outer).starts_with("Memcpy") || apiName(Outer).starts_with("Memset"))
      return UseKind::Transfer;
    return UseKind::Other;
  }

  // Returns false unless every use is a plain one, in the allocation's own block.
  bool findUses() {
    bool IsPlain = true;
    walk(Found.function()->getBody(), [&](const Path &Where) {
      // A jump could skip a moved statement, and a change of device could move the buffer.
      bool IsJumpTarget = isa<LabelStmt>(Where.back()) ||
                          (isa<SwitchCase>(Where.back()) && Where.end()[-2] == Block);
      bool ChangesDevice =
          isApi(Where.back(), "SetDevice") && is_contained(Where, Block) && !Uses.empty();
      IsPlain &= !IsJumpTarget && !ChangesDevice;
      if (referenced(Where.back()) != Pointer)
        return;
      ArrayRef<const Stmt *> ToValue = withoutArithmetic(Where);
      const auto *InBlock = llvm::find(Where, Block);
      UseKind Kind = InBlock == Where.end() ? UseKind::Other : classify(ToValue);
      IsPlain &= Kind != UseKind::Other;
      if (IsPlain)
        Uses.push_back({Kind, size_t(llvm::find(Block->body(), InBlock[1]) - Block->body_begin()),
                        Kind == UseKind::Allocation ? Found.Where : Path(ToValue.drop_back())});
    });
    return IsPlain;
  }

  // Its value is the same wherever it is in the function.
  bool isInvariant(const ValueDecl *Value) const {
    auto *Variable = dyn_cast<VarDecl>(Value);
    if (!Variable || Variable->getType().isConstQualified())
      return true;
    bool IsOnlyRead = Variable->hasLocalStorage() && Variable->getType()->isArithmeticType();
    walk(Found.function()->getBody(), [&](const Path &Where) {
      if (referenced(Where.back()) != Variable)
        return;
      auto *Read = dyn_cast<ImplicitCastExpr>(Where.end()[-2]);
      IsOnlyRead &= Read && Read->getCastKind() == CK_LValueToRValue;
    });
    return IsOnlyRead;
  }

  bool isInvariant(const Expr *Size) const {
    bool IsInvariant = true;
    walk(Size, [&](const Path &Where) {
      auto *Unary = dyn_cast<UnaryOperator>(Where.back());
      IsInvariant &= !isa<CallExpr, MemberExpr, ArraySubscriptExpr>(Where.back()) &&
                     !(Unary && Unary->getOpcode() == UO_Deref) &&
                     (!referenced(Where.back()) || isInvariant(referenced(Where.back())));
    });
    return IsInvariant || Size->isEvaluatable(Context);
  }

  // The statement is the call, bare or inside a check of its status, and nothing else.
  bool isJustTheCall(const Use &Chosen) const {
    const Stmt *Whole = statement(Chosen.Statement);
    auto *Call = cast<CallExpr>(Chosen.ToCall.back());
    SourceLocation Start = Sources.getExpansionLoc(Whole->getBeginLoc());
    if (any_of(Call->arguments(), [&](const Expr *E) { return E->HasSideEffects(Context, false); }))
      return false;
    if (Whole->getBeginLoc().isMacroID() && Start == Sources.getExpansionLoc(Whole->getEndLoc()))
      return Sources.isMacroArgExpansion(Call->getRParenLoc()) && countInArguments(Whole) == 1;
    auto *Value = dyn_cast<Expr>(Whole);
    return Value && Value->IgnoreParenCasts() == Call;
  }

  // How many calls are written in a macro's arguments.
  size_t countInArguments(const Stmt *Whole) const {
    size_t Count = 0;
    walk(Whole, [&](const Path &Where) {
      auto *Call = dyn_cast<CallExpr>(Where.back());
      Count += Call && Sources.isMacroArgExpansion(Call->getRParenLoc());
    });
    return Count;
  }

  struct Extent {
    size_t Start, End;
  };

  // The bytes of one of the block's statements, with its semicolon.
  Extent extentOf(size_t Index) const {
    CharSourceRange Range = Sources.getExpansionRange(statement(Index)->getSourceRange());
    size_t End = Sources.getFileOffset(Range.getEnd()) +
                 Lexer::MeasureTokenLength(Range.getEnd(), Sources, Context.getLangOpts());
    SourceLocation After = Lexer::findLocationAfterToken(Range.getEnd(), tok::semi, Sources,
                                                         Context.getLangOpts(), false);
    return {Sources.getFileOffset(Range.getBegin()),
            After.isValid() ? Sources.getFileOffset(After) : End};
  }

  size_t lineStart(size_t Offset) const { return Text.take_front(Offset).rfind('\n') + 1; }

  // A line break, and the indentation of the line that holds `Offset`.
  std::string newLineAt(size_t Offset) const {
    StringRef Indent =
        Text.substr(lineStart(Offset)).take_while([](char C) { return C == ' ' || C == '\t'; });
    return ((Text.contains("\r\n") ? "\r\n" : "\n") + Indent).str();
  }

  static json::Object edit(Extent Old, const Twine &New) {
    return json::Object{
        {"offset", Old.Start}, {"length", Old.End - Old.Start}, {"text", New.str()}};
  }

  // Removes the text, and its whole line if nothing else is on it.
  json::Object removal(Extent Old) const {
    size_t First = lineStart(Old.Start), Next = Text.find('\n', Old.End) + 1;
    bool IsAlone = Next && Text.slice(First, Old.Start).trim().empty() &&
                   Text.slice(Old.End, Next).trim().empty();
    return edit(IsAlone ? Extent{First, Next} : Old, "");
  }

  void add(StringRef Kind, size_t Offset, const Twine &Message, json::Array Edits) {
    Fixes[Kind] = json::Object{{"message", Message.str()},
                               {"line", Text.take_front(Offset).count('\n') + 1},
                               {"column", Offset - lineStart(Offset) + 1},
                               {"edits", std::move(Edits)}};
  }

  std::string resetStatement() const {
    return Name + (Context.getLangOpts().CPlusPlus11 ? " = nullptr;" : " = 0;");
  }

  void removeAllocation() {
    if (any_of(Uses, [](const Use &U) {
          return U.Kind == UseKind::Kernel || U.Kind == UseKind::Transfer;
        }))
      return;
    Extent Allocation = extentOf(Uses.front().Statement);
    add("unused", Allocation.Start, "no code uses it; freeing a null pointer does nothing",
        json::Array{edit(Allocation, resetStatement())});
  }

  void moveAllocation() {
    if (Uses.size() < 2 || Uses[1].Statement <= Uses[0].Statement + 1 ||
        !isInvariant(cast<CallExpr>(Found.call())->getArg(1)))
      return;
    Extent Old = extentOf(Uses[0].Statement);
    size_t New = extentOf(Uses[1].Statement).Start;
    add("early-alloc", New, "allocate it here",
        json::Array{removal(Old),
                    edit({New, New}, Text.slice(Old.Start, Old.End) + newLineAt(New))});
  }

  void addFree() {
    auto IsFree = [](const Use &U) { return U.Kind == UseKind::Free; };
    const Use *FirstFree = find_if(Uses, IsFree), *Last = FirstFree - 1;
    size_t Next = FirstFree == Uses.end() ? Block->size() : FirstFree->Statement;
    if (Last == Uses.begin() || Last->Statement + 1 >= Next ||
        !std::all_of(FirstFree, static_cast<const Use *>(Uses.end()), IsFree))
      return;
    size_t At = extentOf(Last->Statement + 1).Start;
    StringRef Api = calleeName(Found.call()).drop_back(StringRef("Malloc").size());
    add("late-free", At, "free it here; the later free then does nothing",
        json::Array{edit({At, At}, "(void)" + Api + "Free(" + Name + ");" + newLineAt(At) +
                                       resetStatement() + newLineAt(At))});
  }

  // The size, if the use is a plain copy to the pointer or a plain set of it.
  const Expr *bytesWritten(const Use &Chosen) const {
    auto *Call = dyn_cast<CallExpr>(Chosen.ToCall.back());
    bool IsOnlyUse =
        count_if(Uses, [&](const Use &U) { return U.Statement == Chosen.Statement; }) == 1;
    if (!Call || !IsOnlyUse || !(isApi(Call, "Memset") || isApi(Call, "Memcpy")))
      return nullptr;
    bool WritesToPointer = referenced(Call->getArg(0)->IgnoreParenCasts()) == Pointer;
    const Expr *Size = Call->getArg(2);
    return WritesToPointer && isJustTheCall(Chosen) && isInvariant(Size) ? Size : nullptr;
  }

  // Only the first use: after a launch, device memory may hold a copy of the pointer.
  void removeDeadWrite() {
    const Expr *First = Uses.size() > 2 ? bytesWritten(Uses[1]) : nullptr;
    const Expr *Second = First ? bytesWritten(Uses[2]) : nullptr;
    if (!Second || textOf(First, Context).empty() ||
        textOf(First, Context) != textOf(Second, Context))
      return;
    Extent Dead = extentOf(Uses[1].Statement);
    add("dead-copy", Dead.Start, "the next use overwrites this", json::Array{removal(Dead)});
  }

  const Site &Found;
  const VarDecl *Pointer;
  const ASTContext &Context;
  const SourceManager &Sources;
  std::string Name;
  const CompoundStmt *Block = nullptr;
  StringRef Text; // Of the file that holds the block.
  SmallVector<Use> Uses;
  json::Object Fixes;
};

} // namespace

json::Object findFixes(const Site &Found) {
  const Expr *Output = isApi(Found.call(), "Malloc") ? outputOf(Found.call()) : nullptr;
  auto *Pointer = dyn_cast_or_null<VarDecl>(Output ? referenced(Output) : nullptr);
  // An edit to a template would change its other instances too.
  if (!Pointer || !Found.function() || Found.function()->isTemplateInstantiation())
    return {};
  bool IsOwnLocal = Pointer->isLocalVarDecl() && Pointer->hasLocalStorage() &&
                    !Pointer->getType()->isReferenceType() &&
                    Pointer->getDeclContext() == Found.function();
  bool IsAddressTaken = Output != cast<CallExpr>(Found.call())->getArg(0)->IgnoreParenCasts();
  if (!IsOwnLocal || !IsAddressTaken)
    return {};
  return Fixer(Found, Pointer).find();
}

} // namespace gpumemprof::source
