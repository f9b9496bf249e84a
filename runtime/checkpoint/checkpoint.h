// Brings the profile up to date, while the program runs and when it ends.
#pragma once

#include "base/compiler.h"
#include "format/schema.h"

// The writer's round. Does nothing once the profile has an ending.
void checkpoint_routine(void);

// Writes everything. After an ending other than PROF_RUNNING, the profile stays as it is until a
// call with PROF_RUNNING. Safe in a signal handler, and in any state of the calling thread.
void checkpoint_all(enum prof_ending ending, int signal);

// Lets the writer go on after an ending, but leaves the profile as it is for now.
void checkpoint_resume(void);

// The steps that only a program in good health gets: drivers' last counts, then `and_then`, which
// runs with no other checkpoint under way.
void checkpoint_drained(enum prof_ending ending, void (*and_then)(void));

// Between these no checkpoint runs, and nothing that this thread does is recorded. Pass the result
// of the first to the second.
bool checkpoint_lock(void);
void checkpoint_unlock(bool before);

// False in the child of vfork or of a bare clone, which must leave the parent's profile alone.
bool checkpoint_is_ours(void);

// Call it at the start, and in a forked child.
void checkpoint_start(bool is_child);
