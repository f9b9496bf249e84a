// Notices the host's use of a buffer between two kernels that use it.
#include "gpu/buffers/host_use.h"

#include "base/fork.h"
#include "gpu/buffers/use_log.h"
#include "gpu/common/gpu_lock.h"

// A buffer leaves the list when its samples are used up, so a long list is soon short.
static struct {
  TAILQ_HEAD(, buffer) list;
  size_t count;
} watched;
CLEAR_IN_CHILD(watched);

void host_use_watch(struct buffer *buffer) {
  if (buffer->is_watched || !buffer->samples_left || buffer->freed_at != UINT64_MAX)
    return;
  if (!watched.count)
    TAILQ_INIT(&watched.list);
  TAILQ_INSERT_TAIL(&watched.list, buffer, watched);
  watched.count++;
  buffer->is_watched = true;
}

void host_use_forget(struct buffer *buffer) {
  if (!buffer->is_watched)
    return;
  TAILQ_REMOVE(&watched.list, buffer, watched);
  watched.count--;
  buffer->is_watched = false;
}

bool host_use_is_watched(void) {
  return watched.count;
}

void host_use_sample(struct buffer *buffer) {
  if (!buffer || !buffer->is_watched)
    return;
  buffer->samples_left--;
  host_use_forget(buffer);
  host_use_watch(buffer); // At the end of the list.
  buffer->references++;
  guarded_unlock(&gpu_lock);
  uint64_t accesses = block_host_accesses(buffer->block);
  guarded_lock(&gpu_lock);
  if (buffer->was_sampled && accesses != buffer->host_accesses && buffer->freed_at == UINT64_MAX)
    use_log_used(&(struct use){buffer, .kind = USE_HOST});
  buffer->host_accesses = accesses;
  buffer->was_sampled = true;
  buffer_release(buffer);
}

void host_use_sample_all(void) {
  for (size_t left = watched.count; left && watched.count; left--)
    host_use_sample(TAILQ_FIRST(&watched.list));
}
