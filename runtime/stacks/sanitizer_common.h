// What the runtime takes from compiler-rt's sanitizer_common.
#pragma once

#include "base/base.h"

// Describes the code at `pc` as "in FUNCTION PLACE", inlined frames first. Each is ended by a NUL,
// and an empty string comes last.
void sanitizer_symbolize(uintptr_t pc, char *text, size_t bytes);

// Stops all other threads, adds their struct thread_roots to `threads`, and calls `work`. It does
// not call it if they cannot be stopped.
void sanitizer_stop_the_world(struct array *threads, void (*work)(void));
