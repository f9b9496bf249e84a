// What one buffer's uses add up to. They must be told in the order of the program's calls.
#pragma once

#include "format/schema_gpu.h"

// A point in the order of calls.
struct point {
  uint64_t step;
  uint64_t launches; // How many came before.
};

enum use_kind { USE_KERNEL, USE_COPY, USE_SET, USE_HOST };

struct range {
  uint64_t start, end;
};

struct use {
  struct buffer *buffer;
  enum use_kind kind;
  struct range read;    // Holds all that may have been read.
  struct range written; // Holds only what was surely written.
};

struct life {
  uint64_t flags; // prof_usage_flags
  struct point opened, first_use, last_use;
  uint64_t idle_launches, idle_from, idle_to;
  struct range unread; // The largest copy or set that nothing has read yet.
  bool unread_is_set;
  uint64_t dead_writes, dead_bytes, dead_sets;
  bool kernel_has_used, host_has_it;
  uint64_t handovers;

  // For history.c.
  struct usage *usage;
  struct buffer *previous, *next;
};

void life_add_use(struct life *life, const struct use *use, struct point now);

// The life as the usage of a context with one buffer. If it was not freed, `end` is the present.
struct prof_usage life_usage(const struct life *life, struct point end, bool was_freed);
