// Memory and messages for the device's own use. It stays off libc's heap and string functions,
// where tools would take it for the program's.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { PAGE_BYTES = 4096 };

// Zeroed, and backed only where touched. NULL if there is no room.
void *map_pages(size_t bytes);

// Zeroed, and aligned to the next power of two of its size, up to a page. Never NULL.
void *own_alloc(size_t bytes);
void own_free(void *block, size_t bytes);
// Returns the array with room for `count` items, which may have moved it.
void *own_grow(void *items, size_t *capacity, size_t count, size_t item_bytes);

// The ranges may overlap.
void *copy_bytes(void *to, const void *from, size_t bytes);
void *fill_bytes(void *to, int value, size_t bytes);
bool same_text(const char *a, const char *b);

uint64_t now_ns(void);
_Noreturn void fatal(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Locks are taken in this order. A fork waits for all of them.
enum lock { LOCK_LAUNCH, LOCK_STREAMS, LOCK_MODULES, LOCK_MEMORY, LOCK_OWN_HEAP, LOCKS };
enum lock take_lock(enum lock lock);
void drop_lock(const enum lock *lock);
bool is_held(enum lock lock);
#define HOLD(name)                                                                                 \
  __attribute__((cleanup(drop_lock), unused)) enum lock held_##name = take_lock(name)

static inline uint64_t round_up(uint64_t value, uint64_t step) {
  return (value + step - 1) / step * step;
}
static inline uint64_t smaller(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}
