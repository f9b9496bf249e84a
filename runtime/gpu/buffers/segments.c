// Keeps the table of segments and the recent starts up to date.
#include "gpu/buffers/segments.h"

#include "base/address_space.h"
#include "base/fold.h"
#include "base/fork.h"
#include "base/internal_alloc.h"
#include "gpu/buffers/buffers.h"

#include <string.h>

// Each launch carries the recent starts, and a new table costs as much as all its starts.
enum { FEWEST_RECENT = 64, STARTS_FOR_EACH_RECENT = 64 };

static struct {
  struct segment_table *table;
  uint64_t recent[MOST_RECENT_STARTS + 1];
  size_t recent_count;
} current;
CLEAR_IN_CHILD(current);

void segment_table_release(struct segment_table *table) {
  if (!table)
    return;
  table->references--;
  if (!table->references)
    internal_free(table, table->allocated_bytes);
}

static void drop_table(void) {
  segment_table_release(current.table);
  current.table = NULL;
}

static size_t first_not_below(const uint64_t *starts, size_t count, uint64_t address) {
  size_t low = 0, high = count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (starts[middle] < address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void add_start(uint64_t address) {
  const struct segment_table *table = current.table;
  if (!table || table->starts[first_not_below(table->starts, table->count, address)] == address)
    return;
  size_t at = first_not_below(current.recent, current.recent_count, address);
  if (current.recent[at] == address)
    return;
  size_t most =
      min_u64(max_u64(table->count / STARTS_FOR_EACH_RECENT, FEWEST_RECENT), MOST_RECENT_STARTS);
  if (current.recent_count == most) {
    drop_table();
    return;
  }
  current.recent_count++;
  memmove(current.recent + at + 1, current.recent + at,
          (current.recent_count - at) * sizeof *current.recent);
  current.recent[at] = address;
}

void segments_note_removal(void) {
  if (current.table && current.table->has_extents)
    drop_table();
}

void segments_note_buffer(uintptr_t start, uintptr_t end) {
  segments_note_removal();
  add_start(start);
  add_start(end);
}

// The host's heap gets segments of its own, so that a hit there can be told from one elsewhere.
static void find_starts(struct segment_table *table) {
  for (uintptr_t start = 0, end; start != UINTPTR_MAX; start = end) {
    table->starts[table->count++] = start;
    buffer_or_freed_at(start, &end);
    if (start < ZONE_END)
      end = min_u64(end, start < ZONE_CLASSES ? ZONE_CLASSES : ZONE_END);
  }
  table->starts[table->count] = UINT64_MAX;
}

// Buffers get their bits in the order of their addresses, for as long as there is room.
static uint32_t take_bitmap_words(struct segment_table *table, const struct buffer *buffer) {
  enum { MOST_WORDS = 8 << 20 };
  uint64_t words = (buffer->block->bytes + 63) / 64;
  if (buffer->is_freed || buffer->block->space == PROF_SHARED ||
      words > MOST_WORDS - table->bitmap_words)
    return 0;
  table->bitmap_words += words;
  return table->bitmap_words - words + 1;
}

static uint32_t period_of(uint64_t bytes) {
  enum { MOST_BYTES = 1024 };
  uint64_t unit = gcd_u64(bytes, WORD_BYTES);
  return unit * fold_period(bytes / unit, MOST_BYTES / unit);
}

static void find_extents(struct segment_table *table) {
  struct gpu_extent *extents = (void *)(table->starts + table->count + 1);
  uintptr_t end;
  for (size_t i = 0; i < table->count; i++) {
    struct buffer *buffer = buffer_or_freed_at(table->starts[i], &end), *outer = buffer;
    if (!buffer)
      continue;
    while (outer->parent)
      outer = outer->parent;
    if (!buffer->scratch_index)
      buffer->scratch_index = i;
    extents[i] = (struct gpu_extent){.row = buffer->scratch_index,
                                     .start = buffer->block->address,
                                     .bytes = buffer->block->bytes,
                                     .outer_start = outer->block->address,
                                     .outer_bytes = outer->block->bytes,
                                     .is_freed = outer->is_freed,
                                     .is_in_heap = outer->block->space == PROF_HOST,
                                     .period = period_of(buffer->block->bytes)};
    extents[i].bitmap_word = buffer->scratch_index == i
                                 ? take_bitmap_words(table, buffer)
                                 : extents[buffer->scratch_index].bitmap_word;
  }
  for (size_t i = 0; i < table->count; i++)
    if (extents[i].row)
      buffer_or_freed_at(table->starts[i], &end)->scratch_index = 0;
}

static struct segment_table *make_table(bool has_extents) {
  enum { OTHER_STARTS = 3 }; // 0, and the two ends of the heap.
  size_t bytes_each = sizeof(uint64_t) + (has_extents ? sizeof(struct gpu_extent) : 0);
  size_t bytes =
      sizeof(struct segment_table) + (2 * buffer_count() + OTHER_STARTS + 1) * bytes_each;
  struct segment_table *table = internal_alloc(bytes);
  if (!table)
    return NULL;
  *table = (struct segment_table){1, has_extents, .allocated_bytes = bytes};
  find_starts(table);
  if (has_extents)
    find_extents(table);
  table->bytes = table->count * bytes_each + sizeof(uint64_t);
  return table;
}

struct segments segments_now(bool needs_extents) {
  if (!current.table || (needs_extents && !current.table->has_extents)) {
    drop_table();
    current.table = make_table(needs_extents);
    current.recent[0] = 0;
    current.recent[1] = UINT64_MAX;
    current.recent_count = 1;
  }
  return (struct segments){current.table, current.recent, current.recent_count};
}
