// Finishes the profile when a signal is about to kill the program.
#pragma once

void signals_start(void);

// Never returns if a signal is killing the program: an exit must not overtake it.
void signals_wait_if_dying(void);

void signals_after_fork(void);
