// Leak scans that the program's own calls set off: exit, a device's reset, LeakSanitizer's functions.
#pragma once

#include "leaks/scan.h"

// Saves the registers that hold the callers' values in this function's frame, and gives the address
// from which the stack is live. Below it lie only dead frames and the runtime's own.
#define LIVE_STACK_START()                                                                         \
  (__builtin_unwind_init(),                                                                        \
   (uintptr_t)((uintptr_t *)__builtin_frame_address(0) - CALLEE_SAVED_WORDS))

// Whether the options and the program allow a scan.
bool leak_check_is_on(void);

// These are the functions of leaks/scan.h, for a program that goes on running.
void leak_check_now(uintptr_t stack_pointer);
bool leak_check_finds_any(uintptr_t stack_pointer);
void leak_check_doomed(uintptr_t stack_pointer, block_filter is_doomed, void *data);

// This thread has called exit, so libc's frames below `stack_pointer` are no roots. They are never
// written in full, and so keep what earlier calls left there.
void leak_check_note_exit(uintptr_t stack_pointer);
// What the thread passed to that, or 0.
uintptr_t leak_check_exit_stack(void);
