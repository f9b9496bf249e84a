// What one buffer's uses add up to. They must be told in the order of the program's calls.
#pragma once

#include "base/compiler.h"
#include "format/schema_gpu.h"

#include <sys/queue.h>

// A position in the order of the program's calls.
struct event_position {
  uint64_t number;
  uint64_t launches; // How many came before.
};

enum use_kind { USE_KERNEL, USE_COPY, USE_SET, USE_HOST };

struct byte_range {
  uint64_t start, end;
};

struct site_bytes {
  uint64_t site, bytes;
};

struct use {
  struct buffer *buffer;
  enum use_kind kind;
  struct byte_range read;    // Holds all that may have been read.
  struct byte_range written; // Holds only what was surely written.
  uint64_t stream;           // A key of waits.h, or 0 if the order is not known.
  bool may_write;
  // For a launch, the site with the most bytes: among reads of what the launch had not written, and
  // among its writes if it read nothing.
  struct site_bytes read_first, output;
};

struct buffer_usage {
  uint64_t flags; // prof_usage_flags
  struct event_position opened, first_use, last_use;
  uint64_t idle_launches, idle_from, idle_to;
  struct byte_range unread; // The largest copy or set that nothing has read yet.
  bool unread_is_set;
  struct site_bytes unread_output; // Of the last launch, if nothing has read since.
  bool may_be_written;
  uint64_t dead_writes, dead_bytes, dead_sets;
  bool kernel_has_used, host_has_it;
  uint64_t handovers;
  uint64_t stream; // Of the last use.

  // For use_log.c.
  struct context_usage *context;
  LIST_ENTRY(buffer) live_link;
};

// The launch's output that this use overwrites unread, if any. Ask before the use is added.
struct site_bytes buffer_usage_overwritten(const struct buffer_usage *usage, const struct use *use,
                                           struct byte_range whole);

void buffer_usage_add(struct buffer_usage *usage, const struct use *use, struct event_position now);

// The record that a context with only this buffer would have. If it was not freed, `end` is the
// present.
struct prof_usage buffer_usage_record(const struct buffer_usage *usage, struct event_position end,
                                      bool was_freed);
