// What a thread needs for itself. When the thread has ended, a new one takes its seat.
#pragma once

#include "base/base.h"

#include <pthread.h>

struct seat {
  uintptr_t *table;                     // See abi.h.
  uint64_t *sink;                       // The counters of all addresses that are not counted.
  struct array details;                 // Of struct detail *, by context id.
  struct recent *all_recents, *recents; // See detail.c. The second is NULL while they are in use.
  struct heap *heap;
  void *signal_stack;
  struct seat *next;
  pthread_mutex_t taken;
};

extern THREAD_LOCAL struct seat *own_seat;

// Returns NULL when there is no memory. Safe in a signal handler.
struct seat *seat_take(void);

struct seat *first_seat(void);
void seats_after_fork(void);
