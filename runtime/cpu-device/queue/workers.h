// The commands that may start, and the threads that run them. The caller holds LOCK_STREAMS.
#pragma once

#include "queue/queue.h"

// For a new command: 0, or with a shuffle a random time in the near future.
uint64_t choose_due_ns(void);

void make_ready(struct command *command);
// Sees to it that the ready commands start soon, whatever the running ones do.
void call_worker(void);
// The same, for a thread that is about to sleep until they have run.
void hurry_worker(void);

// Commands of one queue, or of all queues of a device, up to a serial number.
struct selection {
  const struct queue *queue;
  int device; // If there is no queue.
  uint64_t last_serial;
};

// Takes a ready command for the caller to run, but no host function. NULL if there is none.
struct command *take_ready(struct selection selection);

void forget_workers(void);
