// The blocks that kernels can reach, by address. Nothing here visits all of them for one launch.
#include "gpu/buffers/buffers.h"

#include "base/fork.h"
#include "base/hash_table.h"
#include "gpu/buffers/host_use.h"
#include "gpu/buffers/opaque_libraries.h"
#include "gpu/buffers/segments.h"
#include "gpu/buffers/use_log.h"
#include "gpu/common/gpu_lock.h"

enum { KEPT_FREED = 64 };

static struct {
  bool has_lists;
  struct range_node *outermost;
  struct hash_table by_start; // A short cut: most addresses that are asked for are starts.
  uint64_t version;
  size_t count, sharing_count;
  TAILQ_HEAD(, buffer) still_known[BUFFER_FIGURES]; // Oldest first.
  TAILQ_HEAD(, buffer_view) views;
  STAILQ_HEAD(, buffer) removed; // That an open view may still have.

  struct buffer *freed[KEPT_FREED];
  size_t next_freed;
} buffers;
CLEAR_IN_CHILD(buffers);

static bool keeps_freed;

static void start_lists(void) {
  if (buffers.has_lists)
    return;
  for (int figure = 0; figure < BUFFER_FIGURES; figure++)
    TAILQ_INIT(&buffers.still_known[figure]);
  TAILQ_INIT(&buffers.views);
  STAILQ_INIT(&buffers.removed);
  buffers.has_lists = true;
}

static struct range_node **siblings_of(struct buffer *buffer) {
  return buffer->parent ? &buffer->parent->children : &buffers.outermost;
}

static void release_unseen_buffers(void) {
  const struct buffer_view *oldest = TAILQ_FIRST(&buffers.views);
  for (struct buffer *buffer = STAILQ_FIRST(&buffers.removed);
       buffer && (!oldest || buffer->removed_at <= oldest->version);
       buffer = STAILQ_FIRST(&buffers.removed)) {
    STAILQ_REMOVE_HEAD(&buffers.removed, by_removal);
    buffer_release(buffer);
  }
}

static void remove_buffer(struct buffer *buffer) {
  if (buffer->removed_at != UINT64_MAX)
    return;
  range_set_remove(siblings_of(buffer), &buffer->range);
  if (hash_table_get(&buffers.by_start, buffer->range.start) == buffer)
    hash_table_remove(&buffers.by_start, buffer->range.start);
  buffer->removed_at = ++buffers.version;
  if (buffer->parent)
    buffer->parent->child_removed_at = buffers.version;
  for (size_t i = 0; buffer->is_freed && i < KEPT_FREED; i++)
    if (buffers.freed[i] == buffer)
      buffers.freed[i] = NULL;
  buffers.count--;
  buffers.sharing_count -= buffer->parent || buffer->may_adjoin;
  segments_note_removal();
  STAILQ_INSERT_TAIL(&buffers.removed, buffer, by_removal);
  release_unseen_buffers();
}

void buffers_keep_freed(void) {
  keeps_freed = true;
}

void buffers_forget_freed(void) {
  for (size_t i = 0; i < KEPT_FREED; i++)
    if (buffers.freed[i])
      remove_buffer(buffers.freed[i]);
}

// What it overlaps is freed, or is being freed by another thread.
static void insert(struct buffer *buffer) {
  struct range_node **siblings = siblings_of(buffer), *range = &buffer->range;
  for (struct range_node *stale = range_set_find(*siblings, range->start, range->end); stale;
       stale = range_set_find(*siblings, range->start, range->end))
    remove_buffer((struct buffer *)stale);
  range_set_insert(siblings, range);
  hash_table_put(&buffers.by_start, range->start, buffer);
  buffer->added_at = ++buffers.version;
  buffers.count++;
  buffers.sharing_count += buffer->parent != NULL;
  for (int figure = 0; figure < BUFFER_FIGURES; figure++)
    TAILQ_INSERT_TAIL(&buffers.still_known[figure], buffer, still_known[figure]);
  segments_note_buffer(range->start, range->end);
}

static struct buffer *add_buffer(struct block *block, struct buffer *parent) {
  struct buffer *buffer = internal_alloc(sizeof *buffer);
  if (!buffer)
    return NULL;
  // The set has one reference, and the block has the other.
  *buffer =
      (struct buffer){.range = {.start = block->address, .end = block->address + block->bytes},
                      .block = block,
                      .parent = parent,
                      .references = 2,
                      .freed_at = UINT64_MAX,
                      .removed_at = UINT64_MAX};
  block_retain(block);
  if (parent) {
    parent->references++;
    parent->usage.flags |= PROF_USE_UNSEEN; // The pool's own needs are not known.
    buffer->device = parent->device;
    buffer->usage.flags = parent->usage.flags & PROF_USE_HOST_VISIBLE;
  } else if (block->space != PROF_DEVICE) {
    buffer->usage.flags = PROF_USE_HOST_VISIBLE;
  }
  start_lists();
  insert(buffer);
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
  // What happened to a block of the host's heap before a kernel was given it is not known.
  if (buffer && block->space != PROF_HOST)
    use_log_opened(buffer);
  if (buffer && libraries_launch_unseen)
    buffer_mark_unmeasured(buffer);
  guarded_unlock(&gpu_lock);
  if (!buffer)
    block_flag(block, PROF_NO_DEVICE_COUNTS);
}

static void keep_as_freed(struct buffer *buffer) {
  struct buffer **oldest = &buffers.freed[buffers.next_freed++ % KEPT_FREED];
  if (*oldest)
    remove_buffer(*oldest);
  *oldest = buffer;
  buffer->is_freed = true;
  segments_note_removal();
}

void buffers_block_closing(struct block *block) {
  struct buffer *buffer = block->owner_data;
  if (!buffer)
    return;
  if (block->space != PROF_HOST)
    libraries_check();
  guarded_lock(&gpu_lock);
  block->owner_data = NULL;
  buffer->freed_at = ++buffers.version;
  use_log_closed(buffer);
  host_use_forget(buffer);
  // A pool may still use what it has taken back, and the heap hands its blocks out again unseen.
  if (keeps_freed && !buffer->parent && block->space != PROF_HOST &&
      !prof_is_declared(block->space) && buffer->removed_at == UINT64_MAX)
    keep_as_freed(buffer);
  else
    remove_buffer(buffer);
  buffer_release(buffer);
  guarded_unlock(&gpu_lock);
}

void buffers_block_labelled(struct block *block) {
  guarded_lock(&gpu_lock);
  if (block->owner_data)
    use_log_relabelled(block->owner_data);
  guarded_unlock(&gpu_lock);
}

static void stop_knowing(struct buffer *buffer, enum buffer_figure figure) {
  if (!buffer->is_unknown[figure])
    TAILQ_REMOVE(&buffers.still_known[figure], buffer, still_known[figure]);
  buffer->is_unknown[figure] = true;
}

void buffer_release(struct buffer *buffer) {
  while (buffer) {
    buffer->references--;
    if (buffer->references)
      return;
    struct buffer *parent = buffer->parent;
    for (int figure = 0; figure < BUFFER_FIGURES; figure++)
      stop_knowing(buffer, figure);
    block_release(buffer->block);
    internal_free(buffer, sizeof *buffer);
    buffer = parent;
  }
}

// Where the search for an address may start.
static struct range_node *set_that_holds(uintptr_t address) {
  struct buffer *starting = hash_table_get(&buffers.by_start, address);
  return starting ? &starting->range : buffers.outermost;
}

struct buffer *buffer_or_freed_at(uintptr_t address, uintptr_t *end) {
  struct buffer *innermost = NULL;
  *end = UINTPTR_MAX;
  for (struct range_node *node = set_that_holds(address); node;) {
    if (address >= node->end) {
      node = node->right;
    } else if (address < node->start) {
      *end = min_u64(*end, node->start);
      node = node->left;
    } else {
      *end = node->end;
      innermost = (struct buffer *)node;
      node = innermost->children;
    }
  }
  return innermost;
}

struct buffer *buffer_at(uintptr_t address, uintptr_t *end) {
  struct buffer *buffer = buffer_or_freed_at(address, end);
  return buffer && !buffer->is_freed ? buffer : NULL;
}

bool buffer_belongs_to(const struct buffer *buffer, struct buffer_owner owner) {
  if (owner.api)
    return buffer->api == owner.api && buffer->device == owner.device;
  return owner.context && buffer->context == owner.context;
}

static struct buffer *find_owned(struct range_node *set, struct buffer_owner owner) {
  struct buffer *buffer = (struct buffer *)set;
  if (!buffer || (buffer_belongs_to(buffer, owner) && !buffer->is_freed))
    return buffer;
  buffer = find_owned(set->left, owner);
  return buffer ? buffer : find_owned(set->right, owner);
}

struct buffer *buffer_of_owner(struct buffer_owner owner) {
  return find_owned(buffers.outermost, owner);
}

size_t buffer_count(void) {
  return buffers.count;
}

void buffer_note_adjoining(struct buffer *buffer) {
  buffers.sharing_count +=
      !buffer->parent && !buffer->may_adjoin && buffer->removed_at == UINT64_MAX;
  buffer->may_adjoin = true;
}

bool buffers_may_share_pointers(void) {
  return buffers.sharing_count;
}

void buffer_view_open(struct buffer_view *view) {
  start_lists();
  view->version = buffers.version;
  TAILQ_INSERT_TAIL(&buffers.views, view, by_age);
}

void buffer_view_close(struct buffer_view *view) {
  TAILQ_REMOVE(&buffers.views, view, by_age);
  release_unseen_buffers();
}

static bool is_innermost_in(const struct buffer_view *view, const struct buffer *buffer) {
  return buffer && buffer->child_removed_at <= view->version;
}

// The innermost one in `set` and below that was there for the view, or else `outer`.
static struct buffer *descend(const struct buffer_view *view, struct range_node *set,
                              uintptr_t address, struct buffer *outer) {
  struct buffer *inner = (struct buffer *)range_set_find(set, address, address + 1);
  return inner && inner->added_at <= view->version ? descend(view, inner->children, address, inner)
                                                   : outer;
}

static bool lies_within(const struct buffer *inner, const struct buffer *outer) {
  while (inner && inner != outer)
    inner = inner->parent;
  return inner == outer;
}

struct buffer *buffer_in_view(const struct buffer_view *view, uintptr_t address) {
  struct buffer *found = descend(view, set_that_holds(address), address, NULL);
  if (!found)
    found = descend(view, buffers.outermost, address, NULL);
  // Results mostly come in order, so what they lack is at the front of this list.
  for (struct buffer *removed = STAILQ_FIRST(&buffers.removed);
       removed && !is_innermost_in(view, found); removed = STAILQ_NEXT(removed, by_removal))
    if (removed->added_at <= view->version && view->version < removed->removed_at &&
        removed->range.start <= address && address < removed->range.end &&
        lies_within(removed, found))
      found = descend(view, removed->children, address, removed);
  return found;
}

static void mark_unknown(struct buffer *buffer, enum buffer_figure figure) {
  if (!buffer->is_unknown[figure])
    block_flag(buffer->block, figure == BUFFER_COPIES ? PROF_HOST_COPIED : PROF_NO_DEVICE_COUNTS);
  stop_knowing(buffer, figure);
}

void buffer_mark_unmeasured(struct buffer *buffer) {
  mark_unknown(buffer, BUFFER_ACCESSES);
}

static void mark_all_unknown(uint64_t version, enum buffer_figure figure) {
  struct buffer *buffer = TAILQ_FIRST(&buffers.still_known[figure]);
  while (buffer && buffer->added_at <= version) {
    struct buffer *next = TAILQ_NEXT(buffer, still_known[figure]);
    if (version < buffer->freed_at)
      mark_unknown(buffer, figure);
    buffer = next;
  }
}

void buffers_mark_all_unmeasured(bool copies_too) {
  mark_all_unknown(buffers.version, BUFFER_ACCESSES);
  if (copies_too)
    mark_all_unknown(buffers.version, BUFFER_COPIES);
}

void buffers_mark_view_unmeasured(const struct buffer_view *view) {
  mark_all_unknown(view->version, BUFFER_ACCESSES);
}
