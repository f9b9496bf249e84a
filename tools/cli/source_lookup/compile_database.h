// Finds a source file's command in compile_commands.json, which gpu-memprof-source reads for us.
#pragma once

#include <stdbool.h>

struct compile_command {
  const char *directory; // Interned.
  char **words;          // For g_strfreev. The first is the compiler.
};

// Returns the interned path of the database that `-p` names, as a folder or as a file in it. Fails
// if that database cannot be read.
const char *compile_database_at(const char *option);

// Both return false if there is no command for `file`.
bool compile_database_find(const char *database, const char *file, struct compile_command *command);
// Looks in `folder`, in a few folders above it, and in the build/ of each.
bool compile_database_search(const char *folder, const char *file, struct compile_command *command);
