// gpu-memprof-source QUESTIONS CLANG -cc1 ARGUMENTS: finds calls in one translation unit.
//
// QUESTIONS is a JSON file: [{"file", "line", "column", "function", "callee"}], one for each frame.
// The answers go to standard output in the same order, with {} for a call that was not found:
//
//   name           what gets the memory, as it is written there
//   role           "result" if the function hands it to its caller, "member" if it is a member of
//                  `this`, "object" if the call is to a constructor or a method of it
//   type           its type
//   element        the type of the allocation's elements, and element_bytes their size
//   layout         see Site.h; with "in_node" if each is in a container's node, "header" for the bytes
//                  before the first, and "extra" if the size is a sum
//   fixes          see Site.h
//
// gpu-memprof-source --compile-command DATABASE FILE: see CompileDatabase.h.
#include "CompileDatabase.h"
#include "Site.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/Mangle.h"
#include "clang/Basic/FileManager.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Sema/Sema.h"
#include "clang/Tooling/Tooling.h"

using namespace clang;
using namespace llvm;

namespace gpumemprof::source {

static void walkFrom(Path &Where, function_ref<void(const Path &)> Visit) {
  Visit(Where);
  for (const Stmt *Child : Where.back()->children()) {
    if (!Child)
      continue;
    Where.push_back(Child);
    walkFrom(Where, Visit);
    Where.pop_back();
  }
}

void walk(const Stmt *Root, function_ref<void(const Path &)> Visit) {
  Path Where{Root};
  if (Root)
    walkFrom(Where, Visit);
}

StringRef calleeName(const Stmt *Call) {
  const NamedDecl *Callee = nullptr;
  if (auto *Direct = dyn_cast<CallExpr>(Call))
    Callee = Direct->getDirectCallee();
  else if (auto *Construct = dyn_cast<CXXConstructExpr>(Call))
    Callee = Construct->getConstructor()->getParent();
  else if (auto *New = dyn_cast<CXXNewExpr>(Call))
    return New->isArray() ? "operator new[]" : "operator new";
  return Callee && Callee->getIdentifier() ? Callee->getName() : "";
}

namespace {

struct Question {
  std::string File, Function, Callee;
  int64_t Line = 0, Column = 0;
  const FileEntry *Entry = nullptr;

  // The calls that fit best. There are several in a template that is used with several types.
  int BestScore = 0;
  SmallVector<Site, 1> Best;
};

bool fromJSON(const json::Value &Value, Question &Asked, json::Path At) {
  json::ObjectMapper Fields(Value, At);
  return Fields && Fields.map("file", Asked.File) && Fields.map("line", Asked.Line) &&
         Fields.map("column", Asked.Column) && Fields.map("function", Asked.Function) &&
         Fields.map("callee", Asked.Callee);
}

class Finder : public ASTConsumer {
public:
  Finder(std::vector<Question> &Questions, CompilerInstance &Compiler)
      : Questions(Questions), Compiler(Compiler), Sources(Compiler.getSourceManager()) {
    for (Question &Asked : Questions) {
      OptionalFileEntryRef File = Sources.getFileManager().getOptionalFileRef(Asked.File);
      if (!File)
        continue;
      Asked.Entry = &File->getFileEntry();
      Files.insert(Asked.Entry);
    }
  }

  // Library headers are most of a unit, so skipping their bodies saves most of the time.
  bool shouldSkipFunctionBody(Decl *Function) override {
    return Sources.isInSystemHeader(Function->getLocation()) && !isInAskedFile(Function);
  }

  void HandleTranslationUnit(ASTContext &Context) override {
    Mangler = std::make_unique<ASTNameGenerator>(Context);
    search(Context.getTranslationUnitDecl());
    json::Array Answers;
    for (const Question &Asked : Questions)
      Answers.push_back(answer(Asked));
    outs() << json::Value(std::move(Answers)) << "\n";
  }

private:
  const FileEntry *fileOf(SourceLocation Where) const {
    return Sources.getFileEntryForID(Sources.getFileID(Sources.getExpansionLoc(Where)));
  }

  bool isInAskedFile(const Decl *D) const { return Files.contains(fileOf(D->getLocation())); }

  void search(const Decl *D) {
    if (!Searched.insert(D).second)
      return;
    if (auto *Template = dyn_cast<FunctionTemplateDecl>(D))
      for (const Decl *Instance : Template->specializations())
        search(Instance);
    if (auto *Template = dyn_cast<ClassTemplateDecl>(D))
      for (const Decl *Instance : Template->specializations())
        search(Instance);
    if (auto *Friend = dyn_cast<FriendDecl>(D); Friend && Friend->getFriendDecl())
      search(Friend->getFriendDecl());
    if (auto *Variable = dyn_cast<VarDecl>(D); Variable && Variable->isFileVarDecl())
      searchCode({Variable}, Variable->getInit());
    if (auto *Function = dyn_cast<FunctionDecl>(D);
        Function && Function->doesThisDeclarationHaveABody() && !Function->isDependentContext())
      searchFunction(Function);
    if (auto *Scope = dyn_cast<DeclContext>(D))
      for (const Decl *Inner : Scope->decls())
        search(Inner);
  }

  void searchFunction(const FunctionDecl *Function) {
    searchCode({Function}, Function->getBody());
    if (auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
      for (const CXXCtorInitializer *Initializer : Constructor->inits())
        searchCode({Function, Initializer->getAnyMember()}, Initializer->getInit());
  }

  void searchCode(Site Candidate, const Stmt *Code) {
    if (!Code || !Files.contains(fileOf(Code->getBeginLoc())))
      return;
    walk(Code, [&](const Path &Where) {
      // A lambda's body is searched as that of its own function.
      if (auto *Lambda = dyn_cast<LambdaExpr>(Where.back()))
        search(Lambda->getLambdaClass());
      if (!isa<CallExpr, CXXConstructExpr, CXXNewExpr>(Where.back()) ||
          any_of(Where, [](const Stmt *Outer) { return isa<LambdaExpr>(Outer); }))
        return;
      Candidate.Where = Where;
      for (Question &Asked : Questions)
        consider(Asked, Candidate);
    });
  }

  // Keeps the candidate if it fits the question at least as well as any so far. For a call in a
  // macro's argument, debug information has either the call's location or the macro's.
  void consider(Question &Asked, const Site &Candidate) {
    SourceLocation Call = Candidate.call()->getExprLoc();
    bool IsOnLine = false, IsInColumn = false;
    for (SourceLocation Where : {Sources.getExpansionLoc(Call), Sources.getFileLoc(Call)}) {
      if (Sources.getSpellingLineNumber(Where) != Asked.Line || fileOf(Where) != Asked.Entry)
        continue;
      IsOnLine = true;
      IsInColumn |= Sources.getSpellingColumnNumber(Where) == Asked.Column;
    }
    if (!IsOnLine)
      return;
    bool HasName = !Asked.Callee.empty() && calleeName(Candidate.call()) == Asked.Callee;
    if (!HasName && (!IsInColumn || Call.isMacroID()))
      return;
    // The callee's name counts most, then the column, and then the enclosing function.
    int Score = 4 * HasName + 2 * IsInColumn + hasLinkageName(Candidate.Owner, Asked.Function);
    if (Score > Asked.BestScore)
      Asked.Best.clear();
    if (Score >= Asked.BestScore)
      Asked.Best.push_back(Candidate);
    Asked.BestScore = std::max(Score, Asked.BestScore);
  }

  bool hasLinkageName(const NamedDecl *Owner, StringRef Linkage) {
    if (isa<CXXConstructorDecl>(Owner))
      return is_contained(Mangler->getAllManglings(Owner), Linkage);
    return isa<FunctionDecl>(Owner) && Mangler->getName(Owner) == Linkage;
  }

  // Keeps only what is true of every call that fits. A unit with errors gets no fixes, because an
  // error may hide a use of the variable.
  json::Object answer(const Question &Asked) const {
    if (Asked.Best.empty())
      return {};
    auto Instantiate = [&](QualType Type) {
      Compiler.getSema().isCompleteType(Asked.Best.front().call()->getExprLoc(), Type);
    };
    json::Object Answer = describeVariable(Asked.Best.front(), Instantiate);
    for (const Site &Other : drop_begin(Asked.Best)) {
      json::Object OtherAnswer = describeVariable(Other, Instantiate);
      for (StringRef Key : {"name", "role", "type", "element", "element_bytes", "layout"})
        if (Answer.get(Key) && (!OtherAnswer.get(Key) || *OtherAnswer.get(Key) != *Answer.get(Key)))
          Answer.erase(Key);
    }
    if (Asked.Best.size() == 1 && !Sources.getDiagnostics().hasErrorOccurred())
      Answer["fixes"] = findFixes(Asked.Best.front());
    return Answer;
  }

  std::vector<Question> &Questions;
  CompilerInstance &Compiler;
  SourceManager &Sources;
  SmallPtrSet<const FileEntry *, 8> Files;
  DenseSet<const Decl *> Searched;
  std::unique_ptr<ASTNameGenerator> Mangler;
};

class FindAction : public ASTFrontendAction {
public:
  explicit FindAction(std::vector<Question> &Questions) : Questions(Questions) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler, StringRef) override {
    Compiler.getFrontendOpts().SkipFunctionBodies = true;
    return std::make_unique<Finder>(Questions, Compiler);
  }

private:
  std::vector<Question> &Questions;
};

} // namespace
} // namespace gpumemprof::source

int main(int Count, char **Words) {
  using namespace gpumemprof::source;
  if (Count == 4 && StringRef(Words[1]) == "--compile-command")
    return printCompileCommand(Words[2], Words[3]) ? 0 : 1;
  auto File = MemoryBuffer::getFileOrSTDIN(Count > 3 ? Words[1] : "");
  if (!File) {
    errs() << "gpu-memprof-source is run by `gpu-memprof advise`; use that\n";
    return 2;
  }
  auto Questions = json::parse<std::vector<Question>>((*File)->getBuffer());
  if (!Questions) {
    errs() << Words[1] << ": " << toString(Questions.takeError()) << "\n";
    return 2;
  }
  auto Files = makeIntrusiveRefCnt<FileManager>(FileSystemOptions());
  tooling::ToolInvocation Parse({Words + 2, Words + Count},
                                std::make_unique<FindAction>(*Questions), Files.get());
  return Parse.run() ? 0 : 1;
}
