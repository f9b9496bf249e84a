// Makes threads' tables and views, and finer views where a block is carved up.
#include "heap/access_counters.h"

#include "heap/live_blocks.h"
#include "heap/thread_state.h"
#include "host/ranges.h"

#include <errno.h>

enum {
  // Fine enough that adds for different globals and stack objects do not wait for each other.
  SINK_GRANULE_BITS = 8,
  PAGE_BITS = 12,
};

// The table of every thread that has none yet. Only a lack of memory puts words in it.
static uintptr_t empty_table[CHUNK_COUNT];
static _Alignas(64) uint64_t last_resort[CHUNK_BYTES >> COARSEST_GRANULE_BITS];
THREAD_LOCAL uintptr_t *__gpu_memprof_table = empty_table;

// Only taken with signals blocked, and no other lock is taken under it.
static struct lock lock;
static atomic_bool is_lossy;

static uintptr_t word_for(const uint64_t *counters, uintptr_t address, unsigned granule_bits) {
  uintptr_t base = address & -CHUNK_BYTES;
  return ((uintptr_t)counters - (base >> granule_bits) * sizeof *counters) | granule_bits;
}

static uintptr_t new_view(struct chunk *chunk) {
  struct view *view = internal_alloc(sizeof *view);
  size_t count = ((chunk->span_bytes - 1) >> chunk->granule_bits) + 1;
  uint64_t *counters = view ? internal_alloc(count * sizeof *counters) : NULL;
  if (!counters) {
    internal_free(view, sizeof *view);
    return 0;
  }
  uintptr_t word = word_for(counters, chunk->base, chunk->granule_bits);
  *view = (struct view){word & ~WORD_FLAGS, chunk->granule_bits, chunk->views};
  chunk->views = view;
  return word;
}

static uintptr_t sink_word(struct seat *seat, uintptr_t address) {
  if (seat && !seat->sink)
    seat->sink = internal_alloc((CHUNK_BYTES >> SINK_GRANULE_BITS) * sizeof *seat->sink);
  return seat && seat->sink ? word_for(seat->sink, address, SINK_GRANULE_BITS)
                            : word_for(last_resort, address, COARSEST_GRANULE_BITS);
}

static bool fill_word(struct seat *seat, uintptr_t address) {
  if (seat && !seat->table)
    seat->table = internal_alloc(sizeof empty_table);
  bool has_table = seat && seat->table;
  __gpu_memprof_table = has_table ? seat->table : empty_table;
  uintptr_t *word = &__gpu_memprof_table[(address >> ABI_CHUNK_BITS) % CHUNK_COUNT];
  if (*word)
    return true;
  struct chunk *chunk = counted_chunk_at(address);
  if (has_table && chunk && (*word = new_view(chunk)))
    return true;
  *word = sink_word(seat, address);
  return has_table && !chunk;
}

void shadow_attach(uintptr_t address) {
  int saved_errno = errno;
  uint64_t mask = signals_block();
  struct seat *seat = seat_take();
  lock_take(&lock);
  bool done = fill_word(seat, address);
  lock_drop(&lock);
  signals_restore(mask);
  if (!done) {
    is_lossy = true;
    WARN_ONCE(
        "out of memory for access counters: the profile has no host counts; raise `ulimit -v`");
  }
  errno = saved_errno;
}

bool shadow_is_lossy(void) {
  return is_lossy;
}

uint64_t shadow_sum(uintptr_t start, uintptr_t end, unsigned granule_bits, bool clear) {
  uint64_t sum = 0;
  for (uintptr_t stop; start < end; start = stop) {
    stop = min_u64(end, (start & -CHUNK_BYTES) + CHUNK_BYTES);
    const struct chunk *chunk = counted_chunk_at(start);
    if (chunk && start < chunk->base + chunk->span_bytes)
      sum += views_sum(chunk, start, min_u64(stop, chunk->base + chunk->span_bytes), granule_bits,
                       clear);
  }
  return sum;
}

uint64_t shadow_read(uintptr_t address, uint64_t bytes, unsigned granule_bits) {
  return shadow_sum(address, address + bytes, granule_bits, false);
}

// The old views stay, with their counts. Each thread gets a new one at its next access.
static void refine(uintptr_t base, unsigned granule_bits) {
  struct chunk *chunk = counted_chunk_at(base);
  if (chunk && chunk->granule_bits <= granule_bits) {
    chunk->is_tracked = true;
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
    chunk->is_tracked = true;
  }
  for (struct seat *seat = first_seat(); seat; seat = seat->next)
    if (seat->table && seat->table[base >> ABI_CHUNK_BITS])
      seat->table[base >> ABI_CHUNK_BITS] = 0;
  lock_drop(&lock);
  signals_restore(mask);
}

unsigned shadow_track(uintptr_t address, uint64_t bytes) {
  bool is_paged = address % PAGE_BYTES == 0 && bytes >= PAGE_BYTES;
  unsigned granule_bits = is_paged ? PAGE_BITS : FINEST_TRACKED_BITS;
  uintptr_t end = min_u64(address + bytes, ADDRESS_LIMIT);
  bool is_counted = true;
  for (uintptr_t base = address & -CHUNK_BYTES; base < end; base += CHUNK_BYTES) {
    refine(base, granule_bits);
    is_counted &= counted_chunk_at(base) != NULL;
  }
  counting_note_tracked();
  return is_counted ? granule_bits : 0;
}

// Functions that are running have the table's address, so it is emptied and kept.
void shadow_after_fork(void) {
  lock = (struct lock){0};
  uintptr_t *table = __gpu_memprof_table;
  __gpu_memprof_table = empty_table;
  struct seat *seat = table != empty_table ? seat_take() : NULL;
  if (seat && zone_discard((uintptr_t)table, sizeof empty_table))
    __gpu_memprof_table = seat->table = table;
}
