// Finishes the profile when a signal is about to kill the program.
#pragma once

#include <signal.h>
#include <stdbool.h>

void signals_start(void);

// Whether the runtime stands in for this signal's default action.
bool signal_is_watched(int number);

// Works like sigaction, but the program never sees the runtime's handlers.
int signals_set_action(int number, const struct sigaction *action, struct sigaction *old);

// Gives this thread a stack to handle its own overflow on. It makes `*memory` if that is NULL.
void signals_add_stack(void **memory);

// Call it on each way out of the process. It never returns if a signal is killing the program,
// since the exit must not overtake the signal.
void signals_wait_if_dying(void);
