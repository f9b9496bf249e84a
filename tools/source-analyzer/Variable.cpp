// Works out which variable gets the memory that a call allocates, and its type.
#include "Site.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/Lex/Lexer.h"

using namespace clang;
using namespace llvm;

namespace gpumemprof::source {

std::string textOf(const Expr *E, const ASTContext &Context) {
  StringRef Text = Lexer::getSourceText(CharSourceRange::getTokenRange(E->getSourceRange()),
                                        Context.getSourceManager(), Context.getLangOpts());
  if (auto *Reference = dyn_cast<DeclRefExpr>(E); Reference && Text.empty())
    return Reference->getDecl()->getNameAsString();
  return Text.contains('\n') ? "" : json::fixUTF8(Text);
}

const Expr *outputOf(const Expr *Call) {
  auto *Direct = dyn_cast<CallExpr>(Call);
  if (!Direct || isa<CXXOperatorCallExpr>(Direct) || !Direct->getNumArgs() ||
      Direct->getType()->isPointerType() || Direct->getType()->isRecordType())
    return nullptr;
  const Expr *First = Direct->getArg(0), *Bare = First->IgnoreParenCasts();
  if (First->isLValue() && First->getType()->isPointerType() &&
      !First->getType().isConstQualified())
    return Bare; // Passed by reference.
  QualType Target = Bare->getType()->getPointeeType();
  if (Target.isNull() || !Target->isPointerType())
    return nullptr;
  auto *Address = dyn_cast<UnaryOperator>(Bare);
  return Address && Address->getOpcode() == UO_AddrOf ? Address->getSubExpr()->IgnoreParens()
                                                      : Bare;
}

namespace {

class Describer {
public:
  Describer(const Site &Found, Instantiator Instantiate)
      : Found(Found), Instantiate(Instantiate), Context(Found.Owner->getASTContext()) {}

  json::Object describe() {
    const Expr *Call = Found.call();
    bool MayReturnMemory = (Call->getType()->isPointerType() || Call->getType()->isRecordType()) &&
                           !isa<CXXOperatorCallExpr>(Call);
    if (const Expr *Output = outputOf(Call))
      describeTarget(Output);
    else if (MayReturnMemory)
      describeWhereResultGoes();
    if (Answer.empty())
      describeCalledObject();
    if (auto *New = dyn_cast<CXXNewExpr>(Call))
      setElement(New->getAllocatedType());
    if (isa<CXXConstructExpr>(Call) && Answer.get("name"))
      Answer.try_emplace("role", "object");
    return std::move(Answer);
  }

private:
  std::string typeText(QualType Type) const { return source::typeText(Type, Context); }

  bool isSized(QualType Type) const {
    if (!Type.isNull() && Type->isRecordType() && !Type->isDependentType())
      Instantiate(Type);
    return !Type.isNull() && !Type->isIncompleteType() && Type->isObjectType() &&
           !Type->isDependentType() && Type->isConstantSizeType();
  }

  // As in malloc(sizeof(struct header) + length).
  bool asksForSum() const {
    auto *Call = dyn_cast<CallExpr>(Found.call());
    return Call && any_of(Call->arguments(), [](const Expr *Argument) {
             auto *Sum = dyn_cast<BinaryOperator>(Argument->IgnoreParenCasts());
             return Sum && Sum->getOpcode() == BO_Add &&
                    isa<UnaryExprOrTypeTraitExpr, OffsetOfExpr>(Sum->getLHS()->IgnoreParenCasts());
           });
  }

  void setLayout(QualType Element, bool IsInNode) {
    if (!isSized(Element))
      return;
    json::Object Layout = describeLayout(Element, Context);
    Layout["in_node"] = IsInNode;
    Layout["extra"] = asksForSum();
    // The Itanium ABI keeps the length before an array whose elements must be destroyed.
    auto *New = dyn_cast<CXXNewExpr>(Found.call());
    if (New && New->isArray() &&
        (Element.isDestructedType() || New->doesUsualArrayDeleteWantSize()))
      Layout["header"] =
          std::max<int64_t>(Context.getTypeSizeInChars(Context.getSizeType()).getQuantity(),
                            Context.getTypeAlignInChars(Element).getQuantity());
    Answer["layout"] = std::move(Layout);
  }

  // The type in each node, for a container that allocates its elements one by one.
  QualType nodeElementOf(QualType Type) const {
    static const StringRef Containers[] = {"list", "forward_list", "set",       "multiset",
                                           "map",  "multimap",     "shared_ptr"};
    auto *Class = dyn_cast_or_null<ClassTemplateSpecializationDecl>(Type->getAsCXXRecordDecl());
    if (!Class || !Class->isInStdNamespace() || !is_contained(Containers, Class->getName()))
      return {};
    for (const NamedDecl *Member : Class->lookup(&Context.Idents.get("value_type")))
      if (auto *Alias = dyn_cast<TypedefNameDecl>(Member))
        return Alias->getUnderlyingType().getCanonicalType();
    return Class->getTemplateArgs()[0].getAsType();
  }

  void setElement(QualType Element) {
    if (!isSized(Element))
      return;
    setLayout(Element, false);
    Answer["element"] = typeText(Element);
    Answer["element_bytes"] = Context.getTypeSizeInChars(Element).getQuantity();
  }

  // The type of the elements, for a container whose allocation is just an array of them.
  QualType elementOf(QualType Type) const {
    static const StringRef Containers[] = {"vector", "valarray", "unique_ptr", "device_vector",
                                           "host_vector"};
    auto *Class = dyn_cast_or_null<ClassTemplateSpecializationDecl>(Type->getAsCXXRecordDecl());
    if (!Class || !is_contained(Containers, Class->getName()) ||
        Class->getTemplateArgs()[0].getKind() != TemplateArgument::Type)
      return {};
    QualType Element = Class->getTemplateArgs()[0].getAsType();
    if (Element->isIncompleteArrayType())
      return Context.getAsArrayType(Element)->getElementType();
    return Element->isBooleanType() ? QualType() : Element;
  }

  void setType(QualType Type) {
    Type = Type.getNonReferenceType();
    Answer["type"] = typeText(Type);
    setElement(Type->isPointerType() ? Type->getPointeeType() : elementOf(Type));
    setLayout(nodeElementOf(Type), true);
  }

  // An object that a function fills and returns owns its memory there; a pointer only passes it on.
  bool isReturned(const ValueDecl *Variable) const {
    if (!Variable->getType()->isPointerType())
      return false;
    bool Returned = false;
    walk(Found.function() ? Found.function()->getBody() : nullptr, [&](const Path &Where) {
      auto *Return = dyn_cast<ReturnStmt>(Where.back());
      if (!Return || !Return->getRetValue())
        return;
      const Expr *Value = Return->getRetValue()->IgnoreUnlessSpelledInSource()->IgnoreParenCasts();
      auto *Reference = dyn_cast<DeclRefExpr>(Value);
      Returned |= Reference && Reference->getDecl() == Variable;
    });
    return Returned;
  }

  void describeDeclaration(const ValueDecl *Variable) {
    if (Variable->isImplicit()) // Such as the range of a for loop.
      return;
    Answer["name"] = Variable->getNameAsString();
    setType(Variable->getType());
    if (isa<FieldDecl>(Variable))
      Answer["role"] = "member";
    else if (isReturned(Variable))
      Answer["role"] = "result";
  }

  void describeTarget(const Expr *Target) {
    if (auto *Member = dyn_cast<MemberExpr>(Target);
        Member && isa<CXXThisExpr>(Member->getBase()->IgnoreParenImpCasts()))
      return describeDeclaration(Member->getMemberDecl());
    if (std::string Text = textOf(Target, Context); !Text.empty())
      Answer["name"] = Text;

    auto *Unary = dyn_cast<UnaryOperator>(Target);
    bool IsDereferenced = Unary && Unary->getOpcode() == UO_Deref;
    auto *Reference =
        dyn_cast<DeclRefExpr>(IsDereferenced ? Unary->getSubExpr()->IgnoreParenCasts() : Target);
    bool IsOutParameter = Target == outputOf(Found.call()) && isAddressItself(Target);
    setType(IsOutParameter ? Target->getType()->getPointeeType() : Target->getType());
    if (!Reference)
      return;
    // The caller gets the memory through a pointer or reference parameter, or as the return value.
    const ValueDecl *Variable = Reference->getDecl();
    bool GoesToCaller = isa<ParmVarDecl>(Variable) ? IsDereferenced || IsOutParameter ||
                                                         Variable->getType()->isReferenceType()
                                                   : isReturned(Variable);
    if (GoesToCaller)
      Answer["role"] = "result";
  }

  // As in hipMalloc(out, n), where `out` already is the address of a pointer.
  bool isAddressItself(const Expr *Output) const {
    const Expr *First = cast<CallExpr>(Found.call())->getArg(0);
    return Output == First->IgnoreParenCasts() && !First->isLValue();
  }

  // For a call such as v.resize(n), the memory belongs to the object.
  void describeCalledObject() {
    const Expr *Object = nullptr;
    if (auto *Method = dyn_cast<CXXMemberCallExpr>(Found.call()))
      Object = Method->getImplicitObjectArgument();
    else if (auto *Operator = dyn_cast<CXXOperatorCallExpr>(Found.call()))
      Object = Operator->getArg(0);
    if (!Object || !isa<DeclRefExpr, MemberExpr, ArraySubscriptExpr, CXXOperatorCallExpr>(
                       Object->IgnoreParenImpCasts()))
      return;
    Object = Object->IgnoreParenImpCasts();
    describeTarget(Object);
    if (Object->getType()->isPointerType()) {
      Answer.erase("element");
      Answer.erase("element_bytes");
      Answer.erase("layout");
    }
    Answer.try_emplace("role", "object");
  }

  static bool passesValueOn(const Stmt *Outer) {
    if (auto *Construct = dyn_cast<CXXConstructExpr>(Outer))
      return Construct->getNumArgs() == 1;
    if (auto *List = dyn_cast<InitListExpr>(Outer))
      return List->getNumInits() == 1 && List->getType()->isPointerType();
    return isa<CastExpr, ParenExpr, FullExpr, MaterializeTemporaryExpr, CXXBindTemporaryExpr,
               ConditionalOperator>(Outer);
  }

  void describeDestination(const Stmt *Outer, const Stmt *Value) {
    if (auto *Declarations = dyn_cast<DeclStmt>(Outer)) {
      for (const Decl *D : Declarations->decls())
        if (auto *Variable = dyn_cast<VarDecl>(D); Variable && Variable->getInit() == Value)
          describeDeclaration(Variable);
    } else if (auto *Assign = dyn_cast<BinaryOperator>(Outer); Assign && Assign->isAssignmentOp()) {
      describeTarget(Assign->getLHS()->IgnoreParens());
    } else if (auto *Operator = dyn_cast<CXXOperatorCallExpr>(Outer);
               Operator && Operator->getOperator() == OO_Equal) {
      describeTarget(Operator->getArg(0)->IgnoreParenImpCasts());
    } else if (isa<ReturnStmt>(Outer)) {
      setType(cast<Expr>(Value)->getType());
      Answer["role"] = "result";
    }
  }

  void describeWhereResultGoes() {
    ArrayRef<const Stmt *> Where = Found.Where;
    while (Where.size() > 1 && passesValueOn(Where.drop_back().back()))
      Where = Where.drop_back();
    if (Where.size() > 1)
      describeDestination(Where.drop_back().back(), Where.back());
    else if (Found.Field)
      describeDeclaration(Found.Field);
    else if (auto *Global = dyn_cast<VarDecl>(Found.Owner))
      describeDeclaration(Global);
  }

  const Site &Found;
  Instantiator Instantiate;
  const ASTContext &Context;
  json::Object Answer;
};

} // namespace

json::Object describeVariable(const Site &Found, Instantiator Instantiate) {
  return Describer(Found, Instantiate).describe();
}

} // namespace gpumemprof::source
