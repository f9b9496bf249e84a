// Collects encoded records from all threads until the next write.
#include "profile/record_queue.h"

#include "base/array.h"
#include "base/fork.h"
#include "base/log.h"
#include "base/reentrancy.h"
#include "profile/profile_file.h"
#include "profile/spill.h"

#include <errno.h>
#include <string.h>

enum { FLUSH_BYTES = 256 << 10, SPILL_BYTES = 1 << 20 };

static struct {
  struct lock lock; // Guards `waiting`.
  struct array waiting;
  struct lock flush_lock; // Guards `leaving`, the spilled records and the file.
  struct array leaving;
  atomic_bool is_discarding, cannot_spill, has_losses;
} queue;
CLEAR_IN_CHILD(queue);
static atomic_bool is_open;

// These stop a fatal signal's handler from changing what the interrupted code was changing.
static THREAD_LOCAL bool is_adding, is_flushing;

// Returns how many bytes are waiting now, or 0 when there is no memory.
static size_t append(const struct prof_record *record) {
  size_t bound = prof_encoded_bound(record);
  uint8_t *room = array_grow(&queue.waiting, 1, bound);
  if (!room)
    return 0;
  size_t bytes = prof_encode(record, room);
  queue.waiting.count -= bound - bytes;
  if (record->type >= PROF_FIRST_REPLACED)
    profile_file_note_replaceable(bytes);
  return queue.waiting.count;
}

void profile_note_loss(void) {
  queue.has_losses = true;
}

void profile_note_out_of_memory(void) {
  profile_note_loss();
  WARN_ONCE("out of memory for the profile: some records are missing; raise `ulimit -v`");
}

bool profile_has_losses(void) {
  return queue.has_losses;
}

static void spill_waiting(void);

void profile_add(const struct prof_record *record) {
  if (is_adding || queue.is_discarding || fork_is_pending())
    return;
  int saved_errno = errno;
  guard_enter();
  reentrancy.quiet_depth++;
  is_adding = true;
  lock_take(&queue.lock);
  size_t waiting_bytes = append(record);
  lock_drop(&queue.lock);
  is_adding = false;
  if (!waiting_bytes)
    profile_note_out_of_memory();
  else if (is_open && waiting_bytes > FLUSH_BYTES)
    queue_flush();
  else if (waiting_bytes > SPILL_BYTES && !queue.cannot_spill)
    spill_waiting();
  reentrancy.quiet_depth--;
  guard_leave();
  errno = saved_errno;
}

// `leaving` must be empty.
static void take_waiting(void) {
  is_adding = true;
  lock_take(&queue.lock);
  struct array empty = queue.leaving;
  queue.leaving = queue.waiting;
  queue.waiting = empty;
  lock_drop(&queue.lock);
  is_adding = false;
}

static void spill_waiting(void) {
  lock_take(&queue.flush_lock);
  if (!queue.leaving.count && !is_open) {
    take_waiting();
    if (!queue.leaving.count || spill_add(queue.leaving.items, queue.leaving.count))
      queue.leaving.count = 0;
    else
      queue.cannot_spill = true;
  }
  lock_drop(&queue.flush_lock);
}

static bool write_leaving(void) {
  if (queue.leaving.count && !profile_file_append(queue.leaving.items, queue.leaving.count))
    return false;
  queue.leaving.count = 0;
  return true;
}

bool queue_flush(void) {
  if (!is_open || is_flushing || fork_is_pending())
    return true;
  guard_enter();
  is_flushing = true;
  lock_take(&queue.flush_lock);
  bool done = spill_move_to_profile() && write_leaving();
  if (done) {
    take_waiting();
    done = write_leaving();
  }
  lock_drop(&queue.flush_lock);
  is_flushing = false;
  guard_leave();
  return done;
}

void queue_open(void) {
  is_open = true;
}

bool queue_is_open(void) {
  return is_open;
}

void queue_discard_all(void) {
  queue.is_discarding = true;
}
