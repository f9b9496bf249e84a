// No set of live blocks is ever copied. The blocks that were live at an earlier time are the open
// ones that are old enough, plus those that have closed since.
#include "blocks/live_sets.h"

#include "base/array.h"
#include "base/fork.h"
#include "base/reentrancy.h"
#include "blocks/registry_internal.h"
#include "profile/record_queue.h"
#include "stats/timeline.h"

struct live_set {
  uint64_t last_serial; // Of the newest block at that time.
  struct array closed;  // Of struct prof_buffer.
};

static struct {
  struct lock mark_lock; // Keeps marks in order.
  struct live_set mark, peaks[PROF_SPACES];
  uint64_t peak_numbers[PROF_SPACES];
} live_sets;
CLEAR_IN_CHILD(live_sets);

static void move_to_now(struct live_set *set) {
  set->last_serial = registry.last_serial;
  set->closed.count = 0;
}

void live_sets_sync_peaks(void) {
  for (enum prof_space space = 0; space < PROF_SPACES; space++) {
    uint64_t number = space_peaks[space].number;
    if (number != live_sets.peak_numbers[space])
      move_to_now(&live_sets.peaks[space]);
    live_sets.peak_numbers[space] = number;
  }
}

// A sub-block shows in its own space, and in the spaces of the blocks that hold it.
static bool shows_in(const struct tracked_block *tracked, enum prof_space space) {
  const struct block *block = &tracked->block;
  while (block->space != space && block->parent)
    block = block->parent;
  return block->space == space && tracked->block.bytes;
}

// In a mark's rows, a context of 0 means that the block was freed.
static void add_row(struct array *rows, const struct tracked_block *tracked, uint64_t context) {
  const struct block *block = &tracked->block;
  struct prof_buffer *row = array_grow(rows, sizeof *row, 1);
  if (row)
    *row = (struct prof_buffer){block->serial, context, block->address, block->bytes,
                                block->parent ? block->parent->serial : 0};
}

void live_sets_note_close(const struct tracked_block *tracked) {
  const struct block *block = &tracked->block;
  if (block->bytes && block->serial <= live_sets.mark.last_serial)
    add_row(&live_sets.mark.closed, tracked, 0);
  for (enum prof_space space = 0; space < PROF_SPACES; space++)
    if (block->serial <= live_sets.peaks[space].last_serial && shows_in(tracked, space))
      add_row(&live_sets.peaks[space].closed, tracked, block->context_id);
}

static void reverse(struct prof_buffer *rows, size_t count) {
  for (size_t i = 0; i < count / 2; i++) {
    struct prof_buffer row = rows[i];
    rows[i] = rows[count - 1 - i];
    rows[count - 1 - i] = row;
  }
}

// Goes from the newest block back, so that a mark takes no time for the blocks of earlier marks.
static void add_rows_of_new_blocks(struct array *rows) {
  if (!registry.is_started)
    return;
  struct tracked_block *tracked;
  TAILQ_FOREACH_REVERSE (tracked, &registry.by_age, tracked_blocks, by_age) {
    if (tracked->block.serial <= live_sets.mark.last_serial)
      break;
    if (tracked->is_open && tracked->block.bytes)
      add_row(rows, tracked, tracked->block.context_id);
  }
}

static void write_mark(uint64_t mark) {
  guarded_lock(&registry.shard.lock.plain);
  struct array *rows = &live_sets.mark.closed;
  add_rows_of_new_blocks(rows);
  reverse(rows->items, rows->count);
  struct prof_mark_buffers fields = {mark};
  if (rows->count)
    profile_add(&(struct prof_record){PROF_MARK_BUFFERS, PROF_FIELDS(fields),
                                      PROF_ROWS((struct prof_buffer *)rows->items, rows->count)});
  move_to_now(&live_sets.mark);
  guarded_unlock(&registry.shard.lock.plain);
}

void live_sets_mark(const char *label) {
  fork_check();
  guarded_lock(&live_sets.mark_lock);
  write_mark(timeline_mark(label));
  guarded_unlock(&live_sets.mark_lock);
}

void live_sets_write_peak(enum prof_space space) {
  guarded_lock(&registry.shard.lock.plain);
  live_sets_sync_peaks();
  struct live_set *set = &live_sets.peaks[space];
  // The open blocks join the closed ones only until the record is made.
  size_t closed_count = set->closed.count;
  struct tracked_block *tracked;
  TAILQ_FOREACH (tracked, &registry.by_age, by_age)
    if (tracked->is_open && tracked->block.serial <= set->last_serial && shows_in(tracked, space))
      add_row(&set->closed, tracked, tracked->block.context_id);
  const struct prof_buffer *rows = set->closed.items;
  struct prof_peak peak = {space, space_peaks[space].time_ns, space_peaks[space].live.peak};
  profile_add(
      &(struct prof_record){PROF_PEAK, PROF_FIELDS(peak), PROF_ROWS(rows, set->closed.count)});
  set->closed.count = closed_count;
  guarded_unlock(&registry.shard.lock.plain);
}
