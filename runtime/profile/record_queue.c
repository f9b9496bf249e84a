// Collects encoded records from all threads until the next write.
#include "profile/record_queue.h"

#include "base/array.h"
#include "base/log.h"
#include "base/reentrancy.h"
#include "profile/profile_file.h"

#include <errno.h>
#include <string.h>

enum { FLUSH_BYTES = 256 << 10 };

static struct {
  struct lock lock, flush_lock;
  struct array waiting, leaving;

} queue;
static atomic_bool is_open;
static THREAD_LOCAL bool is_adding, is_flushing;

void profile_add(const struct prof_record *record) {
  if (is_adding) // A warning from a signal handler.
    return;
  int saved_errno = errno;
  reentrancy.quiet_depth++;
  guard_enter();
  is_adding = true;
  lock_take(&queue.lock);
  size_t bound = prof_encoded_bound(record);
  uint8_t *room = array_grow(&queue.waiting, 1, bound);
  size_t bytes = room ? prof_encode(record, room) : 0;
  queue.waiting.count -= room ? bound - bytes : 0;
  if (record->type >= PROF_FIRST_REPLACED)
    profile_file_note_replaceable(bytes);
  bool is_full = queue.waiting.count > FLUSH_BYTES;
  lock_drop(&queue.lock);
  is_adding = false;
  if (!room)
    WARN_ONCE("out of memory for the profile: some records are missing; raise `ulimit -v`");
  if (is_full)
    queue_flush();
  reentrancy.quiet_depth--;
  guard_leave();
  errno = saved_errno;
}

static void take_waiting(void) {
  is_adding = true;
  lock_take(&queue.lock);
  struct array empty = queue.leaving;
  queue.leaving = queue.waiting;
  queue.waiting = empty;
  lock_drop(&queue.lock);
  is_adding = false;
}

static bool write_leaving(void) {
  if (queue.leaving.count && !profile_file_append(queue.leaving.items, queue.leaving.count))
    return false;
  queue.leaving.count = 0;
  return true;
}

bool queue_flush(void) {
  if (!is_open || is_flushing)
    return true;
  guard_enter();
  is_flushing = true;
  lock_take(&queue.flush_lock);
  bool done = write_leaving();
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

void queue_after_fork(void) {
  memset(&queue, 0, sizeof queue);
}
