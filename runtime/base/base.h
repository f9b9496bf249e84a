// What all of the runtime leans on: its own memory, locks, the clock and warnings.
//
// The runtime runs inside malloc, inside signal handlers and on a thread that libc does not know,
// so it uses these in place of malloc, stdio and pthread locks.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { PAGE_BYTES = 4096, NS_PER_MS = 1000000 };

// The kernel maps nothing from here on, unless a program asks it to.
#define ADDRESS_LIMIT (UINT64_C(1) << 47)

static inline uint64_t min_u64(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}
static inline uint64_t max_u64(uint64_t a, uint64_t b) {
  return a > b ? a : b;
}
static inline uint64_t round_up(uint64_t value, uint64_t power_of_two) {
  return (value + power_of_two - 1) & ~(power_of_two - 1);
}
static inline uint64_t hash_step(uint64_t hash, uint64_t word) {
  __uint128_t product = (__uint128_t)(hash ^ word) * 0x9e3779b97f4a7c15;
  return (uint64_t)product ^ (uint64_t)(product >> 64);
}

// Zeroed memory that is in no profile and that the leak scan skips. NULL when there is none left.
void *internal_alloc(size_t bytes);
void internal_free(void *memory, size_t bytes);
char *internal_strdup(const char *text);

// A growing array in internal memory. Zero is empty.
struct array {
  void *items;
  size_t count, capacity_bytes;
};
// Adds `count` zeroed items and returns the first, or NULL when there is no memory.
void *array_grow(struct array *array, size_t item_bytes, size_t count);
void array_release(struct array *array);

// A hash table from non-zero keys to non-NULL values. Zero is empty. The caller locks.
struct hash_table {
  struct hash_table_entry {
    uint64_t key;
    void *value;
  } *entries;
  size_t count, mask;
};

ALWAYS_INLINE size_t hash_table_home(const struct hash_table *table, uint64_t key) {
  return hash_step(0, key) & table->mask;
}
// The entry with `key`, or the empty one where it would go. The table must have entries.
ALWAYS_INLINE struct hash_table_entry *hash_table_probe(const struct hash_table *table,
                                                        uint64_t key) {
  size_t at = hash_table_home(table, key);
  while (table->entries[at].key != key && table->entries[at].key)
    at = (at + 1) & table->mask;
  return &table->entries[at];
}
ALWAYS_INLINE void *hash_table_get(const struct hash_table *table, uint64_t key) {
  return LIKELY(table->entries) ? hash_table_probe(table, key)->value : NULL;
}
bool hash_table_put(struct hash_table *table, uint64_t key, void *value);
void hash_table_remove(struct hash_table *table, uint64_t key);
void hash_table_release(struct hash_table *table);

// Zero is unlocked. Not recursive.
struct lock {
  atomic_int held;
};
void lock_wait(struct lock *lock);
static inline bool lock_try(struct lock *lock) {
  return !atomic_exchange_explicit(&lock->held, 1, memory_order_acquire);
}
static inline void lock_take(struct lock *lock) {
  if (UNLIKELY(!lock_try(lock)))
    lock_wait(lock);
}
static inline void lock_drop(struct lock *lock) {
  atomic_store_explicit(&lock->held, 0, memory_order_release);
}

// Nanoseconds since the process started or forked.
uint64_t clock_ns(void);

// Prints "gpu-memprof: <message>" on stderr and keeps it in the profile as a note.
__attribute__((format(printf, 1, 2))) void warn(const char *format, ...);
#define WARN_ONCE(...)                                                                             \
  do {                                                                                             \
    static atomic_flag warned = ATOMIC_FLAG_INIT;                                                  \
    if (!atomic_flag_test_and_set(&warned))                                                        \
      warn(__VA_ARGS__);                                                                           \
  } while (0)

// Blocks all signals on this thread, for a rare step that a handler must not interrupt.
uint64_t signals_block(void);
void signals_restore(uint64_t mask);

// Asks the kernel, so it never faults.
bool page_is_readable(uintptr_t address);

// Locks that stay held for long are taken by force from now on: their holder will never return.
void locks_give_up(void);
