// Finishes the profile when a signal is about to kill the program.
#pragma once

void signals_start(void);

// Gives this thread a stack to handle its own overflow on. It makes `*memory` if that is NULL.
void signals_add_stack(void **memory);

// Never returns if a signal is killing the program: an exit must not overtake it.
void signals_wait_if_dying(void);

void signals_after_fork(void);
