// Lets an optional part of the runtime, such as the GPU layer, take part in checkpoints.
#pragma once

// Any function may be NULL.
struct record_source {
  // Waits for results that are still on their way. Runs on a thread of the program: before a dump,
  // and at a normal exit after all destructors, when drivers may be gone.
  void (*drain_pending)(void);
  // Adds records for what changed since the last call. Runs twice a second and when the process
  // dies, on a thread that libc does not know: it may not call drivers, and must not wait for a
  // lock (use lock_try).
  void (*checkpoint)(void);
  // Around fork(), for a lock on data that the child keeps. The second runs in both processes.
  void (*before_fork)(void);
  void (*after_fork)(void);
  struct record_source *next;
};

// Call it once for each source.
void record_source_add(struct record_source *source);
const struct record_source *first_record_source(void);
