// Makes each thread's table and counters, and finer counters where a chunk holds tracked blocks.
#include "heap/access_counters.h"

#include "base/fork.h"
#include "base/log.h"
#include "base/os.h"
#include "heap/thread_state.h"

#include <errno.h>

enum {
  // Fine enough that adds for different globals and stack objects do not wait for each other.
  DISCARD_GRANULE_BITS = 8,
};

// The table of every thread that has none yet. It gets entries only when memory runs out.
static uintptr_t empty_table[CHUNK_COUNT];
static _Alignas(64) uint64_t shared_discard_counters[CHUNK_BYTES >> COARSEST_GRANULE_BITS];
THREAD_LOCAL uintptr_t *__gpu_memprof_table = empty_table;

// Only taken with signals blocked, and no other lock is taken under it.
static struct lock lock;
CLEAR_IN_CHILD(lock);
static atomic_bool is_lossy;

_Atomic unsigned counting_modes;

static uintptr_t make_table_entry(const uint64_t *memory, uintptr_t address,
                                  unsigned granule_bits) {
  uintptr_t base = round_down(address, CHUNK_BYTES);
  return ((uintptr_t)memory - (base >> granule_bits) * sizeof *memory) | granule_bits;
}

static uintptr_t add_thread_counters(struct chunk *chunk) {
  struct thread_counters *counters = internal_alloc(sizeof *counters);
  size_t count = ((chunk->span_bytes - 1) >> chunk->granule_bits) + 1;
  uint64_t *memory = counters ? internal_alloc(count * sizeof *memory) : NULL;
  if (!memory) {
    internal_free(counters, sizeof *counters);
    return 0;
  }
  uintptr_t table_entry = make_table_entry(memory, chunk->base, chunk->granule_bits);
  *counters = (struct thread_counters){table_entry & ~ENTRY_SHIFT_MASK, chunk->granule_bits,
                                       chunk->thread_counters};
  chunk->thread_counters = counters;
  return table_entry;
}

static uintptr_t discarding_entry(struct thread_state *thread, uintptr_t address) {
  if (thread && !thread->discard_counters)
    thread->discard_counters =
        internal_alloc((CHUNK_BYTES >> DISCARD_GRANULE_BITS) * sizeof *thread->discard_counters);
  return thread && thread->discard_counters
             ? make_table_entry(thread->discard_counters, address, DISCARD_GRANULE_BITS)
             : make_table_entry(shared_discard_counters, address, COARSEST_GRANULE_BITS);
}

// Returns false if accesses that should be counted will be lost.
static bool fill_table_entry(struct thread_state *thread, uintptr_t address) {
  if (thread && !thread->table)
    thread->table = internal_alloc(sizeof empty_table);
  bool has_table = thread && thread->table;
  __gpu_memprof_table = has_table ? thread->table : empty_table;
  uintptr_t *table_entry = &__gpu_memprof_table[(address >> ABI_CHUNK_BITS) % CHUNK_COUNT];
  if (*table_entry)
    return true;
  struct chunk *chunk = counted_chunk_at(address);
  if (has_table && chunk)
    *table_entry = add_thread_counters(chunk);
  if (*table_entry)
    return true;
  *table_entry = discarding_entry(thread, address);
  return has_table && !chunk;
}

void access_counters_attach(uintptr_t address) {
  int saved_errno = errno;
  uint64_t mask = signals_block();
  struct thread_state *thread = thread_state_acquire();
  lock_take(&lock);
  bool done = fill_table_entry(thread, address);
  lock_drop(&lock);
  signals_restore(mask);
  if (!done) {
    is_lossy = true;
    WARN_ONCE(
        "out of memory for access counters: the profile has no host counts; raise `ulimit -v`");
  }
  errno = saved_errno;
}

bool access_counters_are_lossy(void) {
  return is_lossy;
}

uint64_t access_counters_sum(uintptr_t start, uintptr_t end, unsigned granule_bits, bool clear) {
  uint64_t sum = 0;
  for (uintptr_t stop; start < end; start = stop) {
    stop = min_u64(end, round_down(start, CHUNK_BYTES) + CHUNK_BYTES);
    const struct chunk *chunk = counted_chunk_at(start);
    if (chunk && start < chunk->base + chunk->span_bytes)
      sum += sum_over_threads(chunk, start, min_u64(stop, chunk->base + chunk->span_bytes),
                              granule_bits, clear);
  }
  return sum;
}

uint64_t access_counters_read(uintptr_t address, uint64_t bytes, unsigned granule_bits) {
  return access_counters_sum(address, address + bytes, granule_bits, false);
}

static void mark_tracked(struct chunk *chunk) {
  chunk->is_tracked = true;
  chunk->plain_slots = 0;
}

// The coarser counters stay, with their counts. Each thread gets new ones at its next access.
static void refine(uintptr_t base, unsigned granule_bits) {
  struct chunk *chunk = counted_chunk_at(base);
  if (chunk && chunk->granule_bits <= granule_bits) {
    mark_tracked(chunk);
    return;
  }
  uint64_t mask = signals_block();
  lock_take(&lock);
  struct chunk foreign = {.kind = CHUNK_FOREIGN, .base = base, .span_bytes = CHUNK_BYTES};
  // Where a forked child carves up a block that it inherited, the heap still needs the chunk.
  if (!chunk && !chunk_at(base))
    chunk = chunk_install(&foreign, NULL);
  if (chunk) {
    chunk->granule_bits = granule_bits;
    mark_tracked(chunk);
  }
  for (struct thread_state *thread = first_thread_state(); thread; thread = thread->next)
    if (thread->table && thread->table[base >> ABI_CHUNK_BITS])
      thread->table[base >> ABI_CHUNK_BITS] = 0;
  lock_drop(&lock);
  signals_restore(mask);
}

unsigned access_counters_track(uintptr_t address, uint64_t bytes) {
  bool is_paged = address % PAGE_BYTES == 0 && bytes >= PAGE_BYTES;
  unsigned granule_bits = is_paged ? PAGE_BITS : FINEST_TRACKED_BITS;
  uintptr_t end = min_u64(address + bytes, ADDRESS_LIMIT);
  bool is_counted = true;
  for (uintptr_t base = round_down(address, CHUNK_BYTES); base < end; base += CHUNK_BYTES) {
    refine(base, granule_bits);
    is_counted &= counted_chunk_at(base) != NULL;
  }
  // Writing it each time would evict it from other threads' caches.
  if (!(counting_modes & COUNTING_TRACKED))
    counting_modes |= COUNTING_TRACKED;
  return is_counted ? granule_bits : 0;
}

// Functions that are running have the table's address, so it is emptied and kept.
void access_counters_empty_own_table(void) {
  uintptr_t *table = __gpu_memprof_table;
  __gpu_memprof_table = empty_table;
  struct thread_state *thread = table != empty_table ? thread_state_acquire() : NULL;
  if (thread && pages_discard((uintptr_t)table, sizeof empty_table)) {
    thread->table = table;
    __gpu_memprof_table = table;
  }
}
