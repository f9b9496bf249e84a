// Looks a source file up in compile_commands.json.
#include "CompileDatabase.h"

#include "clang/Tooling/JSONCompilationDatabase.h"
#include "llvm/Support/JSON.h"

using namespace clang::tooling;
using namespace llvm;

namespace gpumemprof::source {

bool printCompileCommand(StringRef Database, StringRef File) {
  std::string Problem;
  auto Commands =
      JSONCompilationDatabase::loadFromFile(Database, Problem, JSONCommandLineSyntax::Gnu);
  if (!Commands) {
    errs() << Problem << "\n";
    return false;
  }
  json::Object Answer;
  if (std::vector<CompileCommand> Found = Commands->getCompileCommands(File); !Found.empty())
    Answer = json::Object{{"directory", Found.back().Directory},
                          {"arguments", json::Array(Found.back().CommandLine)}};
  outs() << json::Value(std::move(Answer)) << "\n";
  return true;
}

} // namespace gpumemprof::source
