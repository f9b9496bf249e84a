// Numbers the frames, and remembers the stack that was written last.
#include "profile/context_record.h"

#include "base/call_site.h"
#include "base/fork.h"
#include "base/hash_table.h"
#include "profile/record_queue.h"

static struct {
  struct hash_table ids; // By module and offset.
  uint64_t stack[MAX_FRAMES], last_stack[MAX_FRAMES];
  size_t last_count;
} written;
CLEAR_IN_CHILD(written);

// 0 when there is no memory.
static uint64_t id_of(const struct prof_frame *frame) {
  uint64_t key = hash_step(hash_step(0, frame->module), frame->offset) | 1;
  uintptr_t id = (uintptr_t)hash_table_get(&written.ids, key);
  if (id)
    return id;
  struct prof_numbered_frame record = {written.ids.count + 1, *frame};
  if (!hash_table_put(&written.ids, key, (void *)record.id))
    return 0;
  profile_add(&(struct prof_record){PROF_NUMBERED_FRAME, PROF_FIELDS(record)});
  return record.id;
}

static bool number_frames(const struct prof_frame *frames, size_t count) {
  for (size_t i = 0; i < count; i++) {
    written.stack[i] = id_of(&frames[i]);
    if (!written.stack[i])
      return false;
  }
  return true;
}

void context_record_write(struct prof_context context, const struct prof_frame *frames,
                          size_t count, const char *api, const char *pool) {
  pool = *pool ? pool : NULL;
  // A short record builds on earlier ones, which after a loss may be missing.
  if (!number_frames(frames, count) || profile_has_losses()) {
    profile_add(&(struct prof_record){PROF_CONTEXT, PROF_FIELDS(context), PROF_ROWS(frames, count),
                                      .strings = {api, pool}});
    return;
  }
  size_t shared = 0;
  while (shared < min_u64(count, written.last_count) &&
         written.stack[count - 1 - shared] == written.last_stack[written.last_count - 1 - shared])
    shared++;
  struct prof_short_context record = {context, shared};
  profile_add(&(struct prof_record){PROF_SHORT_CONTEXT, PROF_FIELDS(record),
                                    PROF_ROWS(written.stack, count - shared),
                                    .strings = {api, pool}});
  for (size_t i = 0; i < count; i++)
    written.last_stack[i] = written.stack[i];
  written.last_count = count;
}
