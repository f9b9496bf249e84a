// Finds the programs and libraries that the command needs.
#pragma once

// A tool of the LLVM that we were built with, else one on PATH: a new string, or NULL.
char *find_llvm_tool(const char *name);

// The path of a file in this install's lib/gpu-memprof, as a new string.
char *installed_path(const char *name);
// The same, but it fails if the file is not there.
char *find_installed(const char *name);
