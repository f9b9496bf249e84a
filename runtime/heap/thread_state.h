// What a thread needs for itself. When the thread has ended, a new one takes it over.
#pragma once

#include "base/array.h"

#include <pthread.h>

struct thread_state {
  uintptr_t *table;                  // See abi/host_counters.h.
  uint64_t *discard_counters;        // The counters of all addresses that are not counted.
  struct array details;              // Of struct access_detail *, by context id.
  struct counts_table *counts_table; // See host/offset_counts.h.
  struct heap *heap; // The one whose lock it owns. NULL if it shares the heap of another.
  void *signal_stack;
  struct thread_state *next;
  pthread_mutex_t taken;
};

extern THREAD_LOCAL struct thread_state *current_thread_state;

// Returns NULL when there is no memory. Safe in a signal handler.
struct thread_state *thread_state_acquire(void);

struct thread_state *first_thread_state(void);
