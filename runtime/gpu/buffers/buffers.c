// The blocks that kernels can reach, in order of address, and the maps that launches take of them.
#include "gpu/buffers/buffers.h"

#include "base/array.h"
#include "base/fork.h"
#include "gpu/buffers/opaque_libraries.h"
#include "gpu/buffers/use_log.h"
#include "gpu/common/gpu_lock.h"

#include <string.h>

enum { KEPT_FREED = 64 };

static struct {
  struct array sorted; // Of struct buffer *. A sub-block comes after the block that holds it.
  struct buffer_map *map;
  uint64_t maps_made;
  bool all_marked[2]; // By `copies_too`: no buffer is new since buffers_mark_all_unmeasured.

  struct buffer *freed[KEPT_FREED];
  size_t next_freed;
} buffers;
CLEAR_IN_CHILD(buffers);

static bool keeps_freed;

static struct buffer **sorted(void) {
  return buffers.sorted.items;
}

static uintptr_t end_of(const struct buffer *buffer) {
  return buffer->block->address + buffer->block->bytes;
}

// How many buffers start at or before `address`.
static size_t count_up_to(uintptr_t address) {
  size_t low = 0, high = buffers.sorted.count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (sorted()[middle]->block->address <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void drop_map(void) {
  buffer_map_release(buffers.map);
  buffers.map = NULL;
}

static void remove_buffer(struct buffer *buffer) {
  size_t at = count_up_to(buffer->block->address) - 1;
  while (sorted()[at] != buffer)
    at--;
  buffers.sorted.count--;
  memmove(sorted() + at, sorted() + at + 1, (buffers.sorted.count - at) * sizeof *sorted());
  sorted()[buffers.sorted.count] = NULL;
  drop_map();
  buffer_release(buffer);
}

static void forget_freed_in(uintptr_t start, uintptr_t end) {
  for (struct buffer **freed = buffers.freed; freed < buffers.freed + KEPT_FREED; freed++) {
    if (*freed && (*freed)->block->address < end && start < end_of(*freed)) {
      remove_buffer(*freed);
      *freed = NULL;
    }
  }
}

void buffers_keep_freed(void) {
  keeps_freed = true;
}

void buffers_forget_freed(void) {
  forget_freed_in(0, UINTPTR_MAX);
}

static struct buffer *add_buffer(struct block *block, struct buffer *parent) {
  if (keeps_freed)
    forget_freed_in(block->address, block->address + block->bytes);
  size_t at = count_up_to(block->address);
  struct buffer *buffer = internal_alloc(sizeof *buffer);
  if (!buffer || !array_grow(&buffers.sorted, sizeof *sorted(), 1)) {
    internal_free(buffer, sizeof *buffer);
    return NULL;
  }
  memmove(sorted() + at + 1, sorted() + at, (buffers.sorted.count - 1 - at) * sizeof *sorted());
  sorted()[at] = buffer;
  *buffer = (struct buffer){block, parent, .references = 1};
  block_retain(block);
  if (parent) {
    parent->references++;
    parent->usage.flags |= PROF_USE_UNSEEN; // The pool's own needs are not known.
    buffer->device = parent->device;
    buffer->usage.flags = parent->usage.flags & PROF_USE_HOST_VISIBLE;
  } else if (block->space != PROF_DEVICE) {
    buffer->usage.flags = PROF_USE_HOST_VISIBLE;
  }
  memset(buffers.all_marked, 0, sizeof buffers.all_marked);
  drop_map();
  return buffer;
}

void buffers_block_opened(struct block *block) {
  struct buffer *parent = block->parent ? block->parent->owner_data : NULL;
  if (!block->bytes || !(parent || (block->traits & BLOCK_DEVICE_VISIBLE)))
    return;
  libraries_check();
  guarded_lock(&gpu_lock);
  struct buffer *buffer = add_buffer(block, parent);
  block->owner_data = buffer;
  if (buffer)
    use_log_opened(buffer);
  if (buffer && libraries_launch_unseen)
    buffer_mark_unmeasured(buffer);
  guarded_unlock(&gpu_lock);
  if (!buffer)
    block_flag(block, PROF_NO_DEVICE_COUNTS);
}

void buffers_block_closing(struct block *block) {
  struct buffer *buffer = block->owner_data;
  if (!buffer)
    return;
  libraries_check();
  guarded_lock(&gpu_lock);
  block->owner_data = NULL;
  use_log_closed(buffer);
  // A pool may still use what it has taken back.
  if (keeps_freed && !buffer->parent) {
    struct buffer **oldest = &buffers.freed[buffers.next_freed++ % KEPT_FREED];
    if (*oldest)
      remove_buffer(*oldest);
    *oldest = buffer;
    buffer->is_freed = true;
    drop_map();
  } else {
    remove_buffer(buffer);
  }
  guarded_unlock(&gpu_lock);
}

void buffer_release(struct buffer *buffer) {
  while (buffer) {
    buffer->references--;
    if (buffer->references)
      return;
    struct buffer *parent = buffer->parent;
    block_release(buffer->block);
    internal_free(buffer, sizeof *buffer);
    buffer = parent;
  }
}

static struct buffer *innermost_at(uintptr_t address, uintptr_t *end) {
  size_t next = count_up_to(address);
  struct buffer *buffer = next ? sorted()[next - 1] : NULL;
  while (buffer && address >= end_of(buffer))
    buffer = buffer->parent;
  *end = next < buffers.sorted.count ? sorted()[next]->block->address : UINTPTR_MAX;
  if (buffer)
    *end = min_u64(*end, end_of(buffer));
  return buffer;
}

struct buffer *buffer_at(uintptr_t address, uintptr_t *end) {
  struct buffer *buffer = innermost_at(address, end);
  return buffer && !buffer->is_freed ? buffer : NULL;
}

struct buffer *buffer_on_device(const struct api *api, int device) {
  for (size_t i = 0; i < buffers.sorted.count; i++)
    if (sorted()[i]->api == api && sorted()[i]->device == device && !sorted()[i]->is_freed)
      return sorted()[i];
  return NULL;
}

void buffer_mark_unmeasured(struct buffer *buffer) {
  if (!buffer->is_unmeasured)
    block_flag(buffer->block, PROF_NO_DEVICE_COUNTS);
  buffer->is_unmeasured = true;
}

void buffers_mark_all_unmeasured(bool copies_too) {
  for (size_t i = 0; i < buffers.sorted.count && !buffers.all_marked[copies_too]; i++) {
    if (sorted()[i]->is_freed)
      continue;
    buffer_mark_unmeasured(sorted()[i]);
    if (copies_too)
      block_flag(sorted()[i]->block, PROF_HOST_COPIED);
  }
  buffers.all_marked[copies_too] = true;
}

static struct buffer_map *make_map(void) {
  size_t row_count = buffers.sorted.count + 1;
  // Each buffer starts a segment, and so does its end.
  size_t bytes = sizeof(struct buffer_map) + row_count * sizeof(struct buffer *) +
                 2 * row_count * sizeof(struct gpu_segment);
  struct buffer_map *map = internal_alloc(bytes);
  if (!map)
    return NULL;
  buffers.maps_made++;
  *map = (struct buffer_map){.number = buffers.maps_made,
                             .references = 1,
                             .row_count = row_count,
                             .allocated_bytes = bytes,
                             .segments = (struct gpu_segment *)(map->rows + row_count)};
  for (size_t row = 1; row < row_count; row++) {
    struct buffer *buffer = sorted()[row - 1];
    map->rows[row] = buffer;
    buffer->row = row;
    buffer->references++;
    map->needs_exact_variants |= buffer->parent || buffer->may_adjoin;
    map->has_host_visible |= buffer->usage.flags & PROF_USE_HOST_VISIBLE;
  }
  for (uintptr_t start = 0, end; start != UINTPTR_MAX; start = end) {
    struct buffer *buffer = innermost_at(start, &end);
    map->segments[map->segment_count++] = (struct gpu_segment){start, buffer ? buffer->row : 0};
  }
  map->segments[map->segment_count].start = UINT64_MAX;
  return map;
}

struct buffer_map *buffer_map_get(void) {
  if (!buffers.map)
    buffers.map = make_map();
  if (buffers.map)
    buffers.map->references++;
  return buffers.map;
}

void buffer_map_release(struct buffer_map *map) {
  if (!map)
    return;
  map->references--;
  if (map->references)
    return;
  for (size_t row = 1; row < map->row_count; row++)
    buffer_release(map->rows[row]);
  internal_free(map, map->allocated_bytes);
}
