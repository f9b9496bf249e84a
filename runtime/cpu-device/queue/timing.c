// Keeps each thread's requests for kernel times until its next launch.
#include "queue/timing.h"
#include "support.h"

static _Thread_local volatile uint64_t *launch_times;
static _Thread_local struct timed_nodes timed_nodes;

// Asks for a kernel's start in times[0] and its end in times[1], in ns of CLOCK_MONOTONIC. With no
// node, that is this thread's next kernel launch. With a node of the graph that was instantiated,
// it is that node in this thread's next graph launch. A launch that fails or is captured writes
// nothing.
EXPORT void __cpu_device_time_next(void *node, volatile uint64_t *times) {
  if (!node) {
    launch_times = times;
    return;
  }
  struct timed_nodes *all = &timed_nodes;
  all->items = own_grow(all->items, &all->capacity, all->count + 1, sizeof *all->items);
  all->items[all->count++] = (struct timed_node){node, times};
}

volatile uint64_t *take_launch_times(void) {
  volatile uint64_t *times = launch_times;
  launch_times = NULL;
  return times;
}

struct timed_nodes take_timed_nodes(void) {
  struct timed_nodes taken = timed_nodes;
  timed_nodes = (struct timed_nodes){0};
  return taken;
}

void free_timed_nodes(const struct timed_nodes *nodes) {
  own_free(nodes->items, nodes->capacity * sizeof *nodes->items);
}

void note_start(volatile uint64_t *times) {
  if (times)
    times[0] = now_ns();
}

void note_end(volatile uint64_t *times) {
  if (times)
    __atomic_store_n(&times[1], now_ns(), __ATOMIC_RELEASE);
}
