// Brings the profile up to date, while the program runs and when it ends.
#pragma once

#include "base/compiler.h"
#include "format/schema.h"

// The writer thread's periodic checkpoint. Does nothing once the profile has an ending.
void checkpoint_routine(void);

// Call it when the process is certain to end. From then on this thread may use the memory that was
// set aside, and a signal handler may take the locks of the code that it interrupted.
void checkpoint_prepare_to_end(void);

// Writes everything. After an ending other than PROF_RUNNING, the writer leaves the profile alone.
// In a signal handler that interrupted the runtime it does nothing, unless the process is ending.
void checkpoint_all(enum prof_ending ending, int signal);

// Lets the writer go on after an ending that did not happen.
void checkpoint_resume(void);

// Like checkpoint_all, but first waits for the drivers' last results, and then calls `work` with
// the checkpoint lock held.
void checkpoint_drained(enum prof_ending ending, void (*work)(void));

// Between these no checkpoint runs, and nothing that this thread does is recorded. Pass the result
// of the first to the second. The guard must not be held, unless the process is ending.
bool checkpoint_lock(void);
void checkpoint_unlock(bool was_own_work);

// False in a child of vfork, _Fork or clone, which writes no profile and must leave its parent's
// alone.
bool checkpoint_is_ours(void);

// Makes this process the profile's owner.
void checkpoint_start(bool is_child);
