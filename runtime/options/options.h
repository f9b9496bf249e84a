// The run-time options. They hold their defaults until options_load has run.
#pragma once

#include "base/compiler.h"

typedef bool option_FLAG;
typedef uint64_t option_NUMBER;
typedef uint64_t option_LEVEL; // A number that may also be spelled as a flag.
typedef const char *option_TEXT;

extern struct options {
#define OPTION(kind, name, initial, help) option_##kind name;
#include "options/options.def"
#undef OPTION
} options;

extern bool options_loaded;

// Reads the program's own defaults, MEMPROF_OPTIONS and GPU_MEMPROF_OPTIONS, each over the last.
// Does nothing if it ran before, or if libc has no environment yet.
void options_load(void);
