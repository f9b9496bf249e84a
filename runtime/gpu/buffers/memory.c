// Records the allocations, frees, copies and sets of HIP and CUDA.
#include "gpu/buffers/memory.h"

#include "base/hash_table.h"
#include "checkpoint/leak_check.h"
#include "gpu/buffers/use_log.h"
#include "gpu/buffers/waits.h"
#include "gpu/common/gpu_lock.h"
#include "stacks/unwind.h"

// Reading a buffer's host counters takes time in proportion to its size, so only its first
// launches are watched for trips between host and device.
enum { MIN_SAMPLES = 16, MAX_SAMPLES = 1024, SAMPLED_BYTES = 1 << 30 };

static const struct {
  enum prof_space space;
  unsigned traits, unmeasured;
} kinds[] = {
    [MEMORY_DEVICE] = {PROF_DEVICE, BLOCK_DEVICE_VISIBLE, 0},
    [MEMORY_MANAGED] = {PROF_MANAGED, BLOCK_DEVICE_VISIBLE | BLOCK_HOST_VISIBLE, 0},
    [MEMORY_PINNED] = {PROF_PINNED, BLOCK_DEVICE_VISIBLE | BLOCK_HOST_VISIBLE, 0},
    [MEMORY_REGISTERED] = {PROF_PINNED, BLOCK_DEVICE_VISIBLE, PROF_NO_HOST_COUNTS},
    [MEMORY_MAPPED] = {PROF_DEVICE, BLOCK_DEVICE_VISIBLE, 0},
    [MEMORY_ARRAY] = {PROF_DEVICE, BLOCK_HANDLE, PROF_NO_DEVICE_COUNTS},
};

static struct hash_table element_bytes_by_array;

// On some systems kernels reach registered memory at another address than the host.
static bool kernels_use_address(struct api *api, const void *address) {
  struct own_calls own = own_calls_begin(api, CURRENT_DEVICE);
  void *view = NULL;
  api->calls.device_view(&view, (void *)address, 0);
  own_calls_end(&own);
  return view == address;
}

void memory_allocated(struct api *api, const struct call_site *site, enum memory_kind kind,
                      const void *address, uint64_t bytes, void *stream) {
  struct stack stack;
  unwind(site, &stack);
  memory_allocated_at(api, &stack, kind, address, bytes, stream);
}

void memory_allocated_at(struct api *api, const struct stack *stack, enum memory_kind kind,
                         const void *address, uint64_t bytes, void *stream) {
  struct block *block = address ? block_open_at(stack, kinds[kind].space, (uintptr_t)address, bytes,
                                                kinds[kind].traits)
                                : NULL;
  if (!block)
    return;
  block_flag(block, kinds[kind].unmeasured);
  if (kind == MEMORY_REGISTERED)
    block_note_host_copy((uintptr_t)address);
  bool is_elsewhere = kind == MEMORY_REGISTERED && !kernels_use_address(api, address);
  int device = api_device(api, stream);

  guarded_lock(&gpu_lock);
  struct buffer *buffer = block->owner_data;
  if (buffer) {
    buffer->api = api;
    buffer->device = device;
    if (kind == MEMORY_MAPPED || kind == MEMORY_REGISTERED)
      buffer_note_adjoining(buffer);
    // Either kind may have a second address, through which it is used.
    buffer->usage.flags |= buffer->may_adjoin ? PROF_USE_UNSEEN : 0;
    if (kinds[kind].traits & BLOCK_HOST_VISIBLE)
      buffer->samples_left = min_u64(max_u64(SAMPLED_BYTES / bytes, MIN_SAMPLES), MAX_SAMPLES);
    if (is_elsewhere)
      buffer_mark_unmeasured(buffer);
  }
  guarded_unlock(&gpu_lock);
}

void memory_unmapped(const struct call_site *site, const void *address, uint64_t bytes) {
  for (uintptr_t at = (uintptr_t)address, end; at - (uintptr_t)address < bytes; at = end) {
    guarded_lock(&gpu_lock);
    struct buffer *buffer = buffer_at(at, &end);
    guarded_unlock(&gpu_lock);
    if (buffer)
      block_close(site, at);
  }
}

void memory_set_context(const void *address, const void *context) {
  uintptr_t end;
  guarded_lock(&gpu_lock);
  struct buffer *buffer = buffer_at((uintptr_t)address, &end);
  if (buffer)
    buffer->context = context;
  guarded_unlock(&gpu_lock);
}

// No other thread is running, and the block is open, so its buffer can be read without the lock.
static bool goes_in_reset(const struct live_block *block, void *owner) {
  return block->owner_data && buffer_belongs_to(block->owner_data, *(struct buffer_owner *)owner);
}

void memory_resetting(struct buffer_owner owner, const struct call_site *site) {
  guarded_lock(&gpu_lock);
  bool has_buffers = buffer_of_owner(owner);
  guarded_unlock(&gpu_lock);
  if (has_buffers)
    leak_check_doomed((uintptr_t)(site->frame - CALLEE_SAVED_WORDS), goes_in_reset, &owner);
}

void memory_reset(struct buffer_owner owner, const struct call_site *site) {
  for (;;) {
    guarded_lock(&gpu_lock);
    struct buffer *buffer = buffer_of_owner(owner);
    uintptr_t address = buffer ? buffer->block->address : 0;
    guarded_unlock(&gpu_lock);
    if (!address || !block_close(site, address))
      return;
  }
}

static void add_to_array(const void *array, uint64_t bytes_in, uint64_t bytes_out) {
  struct block *block = block_find((uintptr_t)array);
  block_add_copy(block, bytes_in, bytes_out);
  block_release(block);
}

static void add_to_buffer(struct buffer *buffer, struct use use, uint64_t bytes, bool is_target) {
  use.may_write = is_target;
  block_add_copy(buffer->block, is_target ? bytes : 0, is_target ? 0 : bytes);
  for (use.buffer = buffer; use.buffer; use.buffer = use.buffer->parent)
    use_log_used(&use);
}

// Returns false if the endpoint is in no buffer.
static bool add_to_buffers(struct copy_endpoint endpoint, struct extent extent, struct use use,
                           bool is_target) {
  uint64_t bytes = extent.width * extent.height * extent.depth;
  uint64_t span = (extent.depth - 1) * endpoint.slice_pitch + (extent.height - 1) * endpoint.pitch +
                  extent.width;
  uintptr_t start = (uintptr_t)endpoint.address, stop = start + span, end;
  struct buffer *buffer = buffer_at(start, &end);
  if (!buffer)
    return false;
  if (span != bytes) { // The gaps between the rows keep what they held.
    use.read = (struct byte_range){start, is_target ? start : stop};
    add_to_buffer(buffer, use, bytes, is_target);
    return true;
  }
  for (; start < stop; start = end) {
    buffer = buffer_at(start, &end);
    struct byte_range part = {start, min_u64(end, stop)};
    if (is_target)
      use.written = part;
    else
      use.read = part;
    if (buffer)
      add_to_buffer(buffer, use, part.end - part.start, is_target);
  }
  return true;
}

static void add_transfer(struct copy_endpoint endpoint, struct extent extent, struct use use,
                         bool is_target) {
  uint64_t bytes = extent.width * extent.height * extent.depth;
  if (endpoint.array)
    add_to_array(endpoint.array, is_target ? bytes : 0, is_target ? 0 : bytes);
  if (endpoint.array || !endpoint.address || !bytes)
    return;
  guarded_lock(&gpu_lock);
  bool is_buffer = add_to_buffers(endpoint, extent, use, is_target);
  guarded_unlock(&gpu_lock);
  if (!is_buffer)
    block_note_host_copy((uintptr_t)endpoint.address);
}

void memory_transferred(const struct transfer *transfer) {
  struct use use = {.kind = transfer->is_set ? USE_SET : USE_COPY, .stream = transfer->stream};
  add_transfer(transfer->from, transfer->extent, use, false);
  add_transfer(transfer->to, transfer->extent, use, true);
}

static void note_wait(uint64_t key) {
  guarded_lock(&gpu_lock);
  use_log_waited(key);
  guarded_unlock(&gpu_lock);
}

void memory_device_waited(struct api *api) {
  note_wait(device_key(api_device(api, NULL)));
}

void memory_stream_waited(struct api *api, void *stream) {
  note_wait(queue_key(api_device(api, stream), stream_key(stream)));
}

// An entry outlives its array, until another gets that handle.
void array_set_element_bytes(const void *array, uint64_t bytes) {
  guarded_lock(&gpu_lock);
  if (array && bytes)
    hash_table_put(&element_bytes_by_array, (uintptr_t)array, (void *)bytes);
  else if (array)
    hash_table_remove(&element_bytes_by_array, (uintptr_t)array);
  guarded_unlock(&gpu_lock);
}

uint64_t array_element_bytes(const void *array) {
  guarded_lock(&gpu_lock);
  uint64_t bytes = array ? (uintptr_t)hash_table_get(&element_bytes_by_array, (uintptr_t)array) : 0;
  guarded_unlock(&gpu_lock);
  return max_u64(bytes, 1);
}

void memory_flag(const void *address, uint64_t flags) {
  uintptr_t end;
  guarded_lock(&gpu_lock);
  for (struct buffer *buffer = buffer_at((uintptr_t)address, &end); buffer; buffer = buffer->parent)
    buffer->usage.flags |= flags;
  guarded_unlock(&gpu_lock);
}

void memory_shared(const void *address) {
  uintptr_t end;
  guarded_lock(&gpu_lock);
  for (struct buffer *buffer = buffer_at((uintptr_t)address, &end); buffer; buffer = buffer->parent)
    buffer_mark_unmeasured(buffer);
  guarded_unlock(&gpu_lock);
}

void memory_changed_unseen(void) {
  guarded_lock(&gpu_lock);
  buffers_mark_all_unmeasured(true);
  guarded_unlock(&gpu_lock);
}
