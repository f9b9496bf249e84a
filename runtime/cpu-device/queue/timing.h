// A profiler's requests for the start and the end of kernels.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct timed_node {
  const void *node; // Only compared: its graph may have been destroyed.
  volatile uint64_t *times;
};

struct timed_nodes {
  struct timed_node *items;
  size_t count, capacity;
};

// Each returns this thread's requests and forgets them.
volatile uint64_t *take_launch_times(void);
struct timed_nodes take_timed_nodes(void);
void free_timed_nodes(const struct timed_nodes *nodes);

// `times` may be NULL.
void note_start(volatile uint64_t *times);
void note_end(volatile uint64_t *times);
