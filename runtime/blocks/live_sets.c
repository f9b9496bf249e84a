// Which blocks were live at each mark and at each space's peak.
//
// Neither list is copied when it changes. The blocks of a past moment are the open ones that are
// old enough, plus those that have closed since.
#include "blocks/registry_internal.h"

#include "base/reentrancy.h"
#include "blocks/registry.h"
#include "profile/profile.h"

#include <string.h>

struct past {
  uint64_t last_serial;
  struct array closed; // Of struct prof_buffer.
};

static struct {
  struct past mark, peaks[PROF_SPACES];
  uint64_t peak_numbers[PROF_SPACES];
} history;

static void move_to_now(struct past *past) {
  past->last_serial = registry.last_serial;
  past->closed.count = 0;
}

void past_prepare(void) {
  for (enum prof_space space = 0; space < PROF_SPACES; space++) {
    uint64_t number = space_peaks[space].number;
    if (number != history.peak_numbers[space])
      move_to_now(&history.peaks[space]);
    history.peak_numbers[space] = number;
  }
}

static bool shows_in(const struct entry *entry, enum prof_space space) {
  const struct block *block = &entry->block;
  while (block->space != space && block->parent)
    block = block->parent;
  return block->space == space && entry->block.bytes;
}

static void add_row(struct array *rows, const struct entry *entry, uint64_t context) {
  const struct block *block = &entry->block;
  struct prof_buffer *row = array_grow(rows, sizeof *row, 1);
  if (row)
    *row = (struct prof_buffer){block->serial, context, block->address, block->bytes,
                                block->parent ? block->parent->serial : 0};
}

void past_note_close(const struct entry *entry) {
  if (entry->block.bytes && entry->block.serial <= history.mark.last_serial)
    add_row(&history.mark.closed, entry, 0);
  for (enum prof_space space = 0; space < PROF_SPACES; space++)
    if (entry->block.serial <= history.peaks[space].last_serial && shows_in(entry, space))
      add_row(&history.peaks[space].closed, entry, entry->block.context_id);
}

static void reverse(struct prof_buffer *rows, size_t count) {
  for (size_t i = 0; i < count / 2; i++) {
    struct prof_buffer row = rows[i];
    rows[i] = rows[count - 1 - i];
    rows[count - 1 - i] = row;
  }
}

void past_write_mark(uint64_t mark) {
  guarded_lock(&registry.ledger.lock);
  struct array *rows = &history.mark.closed;
  for (struct entry *entry = registry.newest;
       entry && entry->block.serial > history.mark.last_serial; entry = entry->older)
    if (entry->is_open && entry->block.bytes)
      add_row(rows, entry, entry->block.context_id);
  reverse(rows->items, rows->count);
  struct prof_mark_buffers fields = {mark};
  if (rows->count)
    profile_add(&(struct prof_record){PROF_MARK_BUFFERS, PROF_FIELDS(fields),
                                      PROF_ROWS((struct prof_buffer *)rows->items, rows->count)});
  move_to_now(&history.mark);
  guarded_unlock(&registry.ledger.lock);
}

void blocks_write_peak(enum prof_space space) {
  guarded_lock(&registry.ledger.lock);
  past_prepare();
  struct past *past = &history.peaks[space];
  size_t closed_count = past->closed.count;
  for (struct entry *entry = registry.newest; entry; entry = entry->older)
    if (entry->is_open && entry->block.serial <= past->last_serial && shows_in(entry, space))
      add_row(&past->closed, entry, entry->block.context_id);
  struct prof_buffer *rows = past->closed.items;
  if (rows)
    reverse(rows + closed_count, past->closed.count - closed_count);
  struct prof_peak peak = {space, space_peaks[space].time_ns, space_peaks[space].gauge.peak};
  profile_add(
      &(struct prof_record){PROF_PEAK, PROF_FIELDS(peak), PROF_ROWS(rows, past->closed.count)});
  past->closed.count = closed_count;
  guarded_unlock(&registry.ledger.lock);
}

void past_after_fork(void) {
  memset(&history, 0, sizeof history);
}
