// What the runtime takes from compiler-rt's sanitizer_common.
#pragma once

#include "base/array.h"

// Call it before each series of sanitizer_symbolize. If it returns false, do without them: there is
// too little address space left, and sanitizer_common would end the process.
bool sanitizer_prepare_symbolizer(void);

// Describes the code at `pc` as "in FUNCTION PLACE", inlined frames first. Each is ended by a NUL,
// and an empty string comes last.
void sanitizer_symbolize(uintptr_t pc, char *text, size_t bytes);

enum { REGISTER_WORDS = 512 };

// What the leak scan needs of a stopped thread.
struct thread_roots {
  uintptr_t stack_pointer;
  size_t register_count;
  uintptr_t registers[REGISTER_WORDS];
};

// Stops all other threads, adds their struct thread_roots to `threads`, and calls `work`. It does
// not call it if they cannot be stopped.
void sanitizer_stop_the_world(struct array *threads, void (*work)(void));
