// Messages for the user: warnings on stderr, and notes for the profile.
#pragma once

#include "base/compiler.h"

// Prints "gpu-memprof: <message>" on stderr.
__attribute__((format(printf, 1, 2))) void print_message(const char *format, ...);

// Keeps a sentence on something that is missing from the profile. It needs no memory and no lock.
void log_note(const char *text);

// Does both.
__attribute__((format(printf, 1, 2))) void warn(const char *format, ...);

#define WARN_ONCE(...)                                                                             \
  do {                                                                                             \
    static atomic_flag warned = ATOMIC_FLAG_INIT;                                                  \
    if (!atomic_flag_test_and_set(&warned))                                                        \
      warn(__VA_ARGS__);                                                                           \
  } while (0)

// Returns the oldest note that was not yet taken, or NULL. Calls must not run at the same time.
const char *log_take_note(uint64_t *time_ns);

// For a thread that has no stderr: its last message waits until another thread prints it.
void warnings_hold(void);
void warnings_print_held(void);
