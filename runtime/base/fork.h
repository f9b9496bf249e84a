// Starts the runtime afresh in a child process.
//
// Any lock may be held at a fork, if only by the writer thread, and its data half changed. So the
// child drops all of that state. It cannot rely on a fork handler for this: _Fork and clone run
// none, and another library's may run first and allocate. Instead the kernel zeroes a marker in
// every child, and the runtime's entry points call fork_check.
#pragma once

#include "base/compiler.h"

// An entry of the table that the linker builds from the two macros below.
struct fork_action {
  void *state;
  size_t bytes;
  void (*run)(void);
};
#define FORK_ACTION __attribute__((used, aligned(WORD_BYTES), section("fork_actions")))

// Zeroes a static variable in the child.
#define CLEAR_IN_CHILD(variable)                                                                   \
  FORK_ACTION static struct fork_action clear_##variable = {.state = (void *)&(variable),          \
                                                            .bytes = sizeof(__typeof__(variable))}

// Calls a function in the child after all variables are zeroed, in no particular order.
#define RUN_IN_CHILD(function)                                                                     \
  FORK_ACTION static struct fork_action run_##function = {.run = (function)}

// From now on a child is noticed. `restart` runs in it after all the actions.
void fork_watch(void (*restart)(void));

// Its first byte is true from fork_watch on, except in a child that has not been reset.
extern HIDDEN bool fork_marker[PAGE_BYTES];

// True in a child that has not been reset. It has one thread, so nobody else will drop a lock.
bool fork_is_pending(void);

// Does nothing in a signal handler that interrupted the runtime, which still needs the old state.
void fork_reset_if_pending(void);

// Call it before taking a lock or reading any state that a child drops.
ALWAYS_INLINE void fork_check(void) {
  if (UNLIKELY(!fork_marker[0]))
    fork_reset_if_pending();
}

// For the fork handler in the child, in case the kernel is too old to zero the marker.
void fork_note_child(void);
