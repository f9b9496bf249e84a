// Finds the programs and libraries that the command needs.
#pragma once

// A tool of the LLVM that we were built with, else one on PATH: a new string, or NULL.
char *find_llvm_tool(const char *name);

// A file in this install's lib/gpu-memprof, as a new string. The second fails if it is not there.
char *installed_path(const char *name);
char *find_installed(const char *name);
