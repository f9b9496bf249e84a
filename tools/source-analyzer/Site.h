// Describes a call in the syntax tree that a frame of a profile stands for.
#pragma once

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/Support/JSON.h"

namespace gpumemprof::source {

// A statement, preceded by all that enclose it, outermost first.
using Path = llvm::SmallVector<const clang::Stmt *, 16>;

using Instantiator = llvm::function_ref<void(clang::QualType)>;

struct Site {
  const clang::NamedDecl *Owner = nullptr; // The function, or the global variable.
  const clang::FieldDecl *Field = nullptr; // In an initializer list, the member that it sets.
  Path Where = {};

  const clang::Expr *call() const { return llvm::cast<clang::Expr>(Where.back()); }
  const clang::FunctionDecl *function() const { return llvm::dyn_cast<clang::FunctionDecl>(Owner); }
};

// Calls `Visit` with the path to `Root` and to each statement inside it.
void walk(const clang::Stmt *Root, llvm::function_ref<void(const Path &)> Visit);

// The name of the function, the constructed class or the operator new; "" for an indirect call.
llvm::StringRef calleeName(const clang::Stmt *Call);

// The expression as it is written, or "" if that is hidden in a macro.
std::string textOf(const clang::Expr *E, const clang::ASTContext &Context);

// The expression that a call like hipMalloc(&p, n) assigns to, or null.
const clang::Expr *outputOf(const clang::Expr *Call);

std::string typeText(clang::QualType Type, const clang::ASTContext &Context);

// {"name", "key", "bytes", "open", "fields": [{"name", "type", "offset", "bytes"}]}. The key is how
// the type's own name ends when it is demangled. An open type ends in a flexible array.
llvm::json::Object describeLayout(clang::QualType Element, const clang::ASTContext &Context);

// {"name", "role", "type", "element", "element_bytes", "layout"}, each where it is known. Main.cpp says more.
// `Instantiate` completes a class template's instance that only skipped function bodies use.
llvm::json::Object describeVariable(const Site &Found, Instantiator Instantiate);

// By kind of finding: {"message", "line", "edits": [{"offset", "length", "text"}]}.
llvm::json::Object findFixes(const Site &Found);

} // namespace gpumemprof::source
