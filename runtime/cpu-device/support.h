// Memory and messages for the device's own use. It stays off libc's heap and string functions,
// where tools would take it for the program's.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { PAGE_BYTES = 4096, NS_PER_US = 1000, NS_PER_MS = 1000000, NS_PER_S = 1000000000 };

// Zeroed, and backed only where touched. NULL if there is no room.
void *map_pages(size_t bytes);

// Zeroed, and aligned to the next power of two of its size, up to a page. Never NULL.
void *own_alloc(size_t bytes);
// Wipes the block, so that the addresses in it hide no leak.
void own_free(void *block, size_t bytes);
// Returns the array with room for `count` items, which may have moved it.
void *own_grow(void *items, size_t *capacity, size_t count, size_t item_bytes);

// The ranges may overlap.
void *copy_bytes(void *to, const void *from, size_t bytes);
void *fill_bytes(void *to, int value, size_t bytes);
bool same_text(const char *a, const char *b);

uint64_t now_ns(void);
_Noreturn void fatal(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Locks are taken in this order. A fork waits for all of them. LOCK_STREAMS guards all queues,
// streams, events and graphs.
enum lock {
  LOCK_STREAMS,
  LOCK_UNITS,
  LOCK_THREADS,
  LOCK_MODULES,
  LOCK_VIRTUAL_MEMORY,
  LOCK_MEMORY,
  LOCK_OWN_HEAP,
  LOCKS
};
enum lock take_lock(enum lock lock);
void drop_lock(const enum lock *lock);
#define HOLD(name)                                                                                 \
  __attribute__((cleanup(drop_lock), unused)) enum lock held_##name = take_lock(name)

// A condition variable. Unlike pthread's, it stays usable after a fork, and after a signal handler
// has called exit() in the middle of a wait.
struct condition {
  uint32_t wakes, sleepers;
};

#define NO_TIMEOUT UINT64_MAX

// The caller of these holds the lock. A wait drops it meanwhile, and may end early.
void wait_for_wake(struct condition *condition, enum lock lock, uint64_t timeout_ns);
void wake_one(struct condition *condition);
void wake_all(struct condition *condition);

// An object that the program holds starts with this, so that a destroyed one is refused. The tag
// comes second because the first word of a freed block links it to the next.
enum handle_tag {
  STREAM = 0x5712ea3,
  EVENT = 0xe7e27,
  GRAPH = 0x62a94,
  NODE = 0x20de,
  INSTANCE = 0x1257a,
  PHYSICAL_MEMORY = 0x94751ca,
};

struct handle {
  void *unused;
  enum handle_tag tag;
};

static inline bool is_a(enum handle_tag tag, const void *handle) {
  return (uintptr_t)handle >= PAGE_BYTES && ((const struct handle *)handle)->tag == tag;
}

static inline uint64_t round_up(uint64_t value, uint64_t step) {
  return (value + step - 1) / step * step;
}
static inline uint64_t smaller(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}
