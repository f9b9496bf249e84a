// Looks a source file up in compile_commands.json.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace gpumemprof::source {

// Prints {"directory", "arguments"} for `File`, or {} if the database has no command for it. If the
// database cannot be read, it prints why on standard error and returns false.
bool printCompileCommand(llvm::StringRef Database, llvm::StringRef File);

} // namespace gpumemprof::source
