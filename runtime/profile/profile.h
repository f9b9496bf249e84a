// Keeps the profile file up to date, and lets other parts of the runtime add to it.
#pragma once

#include "format/record.h"
#include "format/schema.h"

// Queues a record; it reaches the file within a second. Thread-safe, and bounded in memory.
void profile_add(const struct prof_record *record);

// A part of the runtime with state of its own. Any member may be NULL.
struct profile_source {
  // Brings in what is still on its way. Runs on a thread of the program, which may call drivers:
  // before a dump, and at a normal exit after all destructors, when drivers may be gone.
  void (*drain_pending)(void);
  // Adds records for what changed since the last call. Runs twice a second and when the process
  // dies, on a thread that libc does not know: it may not call drivers, and must not wait for a
  // lock (use lock_try).
  void (*checkpoint)(void);
  // Around fork. The child starts a new profile, in which no earlier block, context or id exists.
  void (*before_fork)(void);
  void (*after_fork)(bool in_child);
};
void profile_add_source(const struct profile_source *source);

// Keeps a sentence on something that is missing from the profile.
void profile_add_note(const char *text);
