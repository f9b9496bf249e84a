// Keeps a long run's file from growing with its checkpoints.
//
// The process wrote these records itself, so only their first few bytes are read: a first pass
// counts the records of each key, and the second keeps the last.
#include "profile/compact.h"

#include "base/address_space.h"
#include "base/array.h"
#include "base/file_io.h"
#include "base/hash_table.h"
#include "format/record.h"
#include "format/schema.h"

#include <string.h>

enum { WINDOW_BYTES = 1 << 20, BUFFER_BYTES = 64 << 10, MAX_CONTEXT_ID = 1 << 28 };

struct compaction {
  struct array totals_counts; // Of uint32_t, by context id. Most keys are these.
  struct hash_table other_counts;
  int fd;
  uint8_t *buffer;
  size_t buffered_bytes;
};

// Adds `change` to the count of the record's key. Returns the new count, or -1 when there is no
// memory.
static int64_t change_count(struct compaction *compaction, const struct prof_head *head,
                            int change) {
  if ((head->type == PROF_TOTALS || head->type == PROF_BRIEF_TOTALS) &&
      head->first_field < MAX_CONTEXT_ID) {
    struct array *counts = &compaction->totals_counts;
    if (head->first_field >= counts->count &&
        !array_grow(counts, sizeof(uint32_t), head->first_field + 1 - counts->count))
      return -1;
    return ((uint32_t *)counts->items)[head->first_field] += change;
  }
  // The table cannot hold 0, so it has the count plus 1.
  uint64_t key = head->first_field << 8 | head->type;
  uintptr_t stored = max_u64((uintptr_t)hash_table_get(&compaction->other_counts, key), 1) + change;
  return hash_table_put(&compaction->other_counts, key, (void *)stored) ? (int64_t)stored - 1 : -1;
}

// Pages that were read would count towards the process's RSS, so each full window of them is
// dropped. Returns the start of the window that `at` is in.
static const uint8_t *advance_window(const uint8_t *window, const uint8_t *at) {
  if (at - window <= WINDOW_BYTES)
    return window;
  uintptr_t start = round_down((uintptr_t)window, PAGE_BYTES);
  pages_discard(start, (uintptr_t)at - start);
  return at;
}

static bool count_records(struct compaction *compaction, const uint8_t *at, const uint8_t *end) {
  struct prof_head head;
  for (const uint8_t *window = at; prof_read_head(at, end - at, &head); at += head.encoded_bytes) {
    if (head.type >= PROF_FIRST_REPLACED && change_count(compaction, &head, 1) < 0)
      return false;
    window = advance_window(window, at);
  }
  return true;
}

static bool flush(struct compaction *compaction) {
  size_t bytes = compaction->buffered_bytes;
  compaction->buffered_bytes = 0;
  return write_fully(compaction->fd, compaction->buffer, bytes) == bytes;
}

static bool keep(struct compaction *compaction, const uint8_t *record, size_t bytes) {
  if (compaction->buffered_bytes + bytes > BUFFER_BYTES && !flush(compaction))
    return false;
  if (!compaction->buffer || bytes > BUFFER_BYTES)
    return write_fully(compaction->fd, record, bytes) == bytes;
  memcpy(compaction->buffer + compaction->buffered_bytes, record, bytes);
  compaction->buffered_bytes += bytes;
  return true;
}

bool write_compacted(int fd, const uint8_t *records, size_t bytes) {
  struct compaction compaction = {.fd = fd, .buffer = internal_alloc(BUFFER_BYTES)};
  struct prof_head head;
  const uint8_t *at = records, *end = records + bytes, *window = at;
  bool knows_all = count_records(&compaction, at, end), done = true;
  for (; done && prof_read_head(at, end - at, &head); at += head.encoded_bytes) {
    if (!knows_all || head.type < PROF_FIRST_REPLACED || change_count(&compaction, &head, -1) <= 0)
      done = keep(&compaction, at, head.encoded_bytes);
    window = advance_window(window, at);
  }
  done = done && flush(&compaction);
  array_release(&compaction.totals_counts);
  hash_table_release(&compaction.other_counts);
  internal_free(compaction.buffer, BUFFER_BYTES);
  return done;
}
