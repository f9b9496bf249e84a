// Which blocks were live at each mark and at each space's peak.
//
// Neither list is copied when it changes. The blocks of a past moment are the open ones that are
// old enough, plus those that have closed since.
#include "blocks/registry_internal.h"

#include "base/reentrancy.h"
#include "blocks/registry.h"
#include "profile/profile.h"

#include <string.h>

struct live_set {
  uint64_t last_serial;
  struct array closed; // Of struct prof_buffer.
};

static struct {
  struct live_set mark, peaks[PROF_SPACES];
  uint64_t peak_numbers[PROF_SPACES];
} live_sets;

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

static bool shows_in(const struct tracked_block *tracked, enum prof_space space) {
  const struct block *block = &tracked->block;
  while (block->space != space && block->parent)
    block = block->parent;
  return block->space == space && tracked->block.bytes;
}

static void add_row(struct array *rows, const struct tracked_block *tracked, uint64_t context) {
  const struct block *block = &tracked->block;
  struct prof_buffer *row = array_grow(rows, sizeof *row, 1);
  if (row)
    *row = (struct prof_buffer){block->serial, context, block->address, block->bytes,
                                block->parent ? block->parent->serial : 0};
}

void live_sets_note_close(const struct tracked_block *tracked) {
  if (tracked->block.bytes && tracked->block.serial <= live_sets.mark.last_serial)
    add_row(&live_sets.mark.closed, tracked, 0);
  for (enum prof_space space = 0; space < PROF_SPACES; space++)
    if (tracked->block.serial <= live_sets.peaks[space].last_serial && shows_in(tracked, space))
      add_row(&live_sets.peaks[space].closed, tracked, tracked->block.context_id);
}

static void reverse(struct prof_buffer *rows, size_t count) {
  for (size_t i = 0; i < count / 2; i++) {
    struct prof_buffer row = rows[i];
    rows[i] = rows[count - 1 - i];
    rows[count - 1 - i] = row;
  }
}

void live_sets_write_mark(uint64_t mark) {
  guarded_lock(&registry.shard.lock);
  struct array *rows = &live_sets.mark.closed;
  for (struct tracked_block *tracked = registry.newest;
       tracked && tracked->block.serial > live_sets.mark.last_serial; tracked = tracked->older)
    if (tracked->is_open && tracked->block.bytes)
      add_row(rows, tracked, tracked->block.context_id);
  reverse(rows->items, rows->count);
  struct prof_mark_buffers fields = {mark};
  if (rows->count)
    profile_add(&(struct prof_record){PROF_MARK_BUFFERS, PROF_FIELDS(fields),
                                      PROF_ROWS((struct prof_buffer *)rows->items, rows->count)});
  move_to_now(&live_sets.mark);
  guarded_unlock(&registry.shard.lock);
}

void blocks_write_peak(enum prof_space space) {
  guarded_lock(&registry.shard.lock);
  live_sets_sync_peaks();
  struct live_set *set = &live_sets.peaks[space];
  size_t closed_count = set->closed.count;
  for (struct tracked_block *tracked = registry.newest; tracked; tracked = tracked->older)
    if (tracked->is_open && tracked->block.serial <= set->last_serial && shows_in(tracked, space))
      add_row(&set->closed, tracked, tracked->block.context_id);
  struct prof_buffer *rows = set->closed.items;
  if (rows)
    reverse(rows + closed_count, set->closed.count - closed_count);
  struct prof_peak peak = {space, space_peaks[space].time_ns, space_peaks[space].live.peak};
  profile_add(
      &(struct prof_record){PROF_PEAK, PROF_FIELDS(peak), PROF_ROWS(rows, set->closed.count)});
  set->closed.count = closed_count;
  guarded_unlock(&registry.shard.lock);
}

void live_sets_after_fork(void) {
  memset(&live_sets, 0, sizeof live_sets);
}
