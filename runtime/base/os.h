// Small requests to the kernel and the loader.
#pragma once

#include "base/compiler.h"

// From the loader: an address near the top of the first thread's stack.
extern void *__libc_stack_end;

// For less than a second. Unlike nanosleep, it is no cancellation point.
void sleep_ns(long ns);

static inline uint64_t signal_bit(int number) {
  return UINT64_C(1) << (number - 1);
}

// Blocks all signals on this thread, for a rare step that a handler must not interrupt. Returns the
// mask to restore.
uint64_t signals_block(void);
void signals_restore(uint64_t mask);

// Whether `address` is in the runtime's own library.
bool is_runtime_address(uintptr_t address);

const char *executable_path(void);
