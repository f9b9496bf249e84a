// Keeps a block for each variable that kernels can reach.
#include "gpu/launch/variables.h"

#include "base/array.h"
#include "base/fork.h"
#include "base/hash_table.h"
#include "gpu/buffers/buffers.h"
#include "gpu/common/gpu_lock.h"

static const struct {
  const char *keyword;
  enum prof_space space;
} kinds[] = {
    [GPU_DEVICE_VARIABLE] = {"__device__", PROF_SYMBOL},
    [GPU_CONSTANT_VARIABLE] = {"__constant__", PROF_SYMBOL},
    [GPU_SHARED_VARIABLE] = {"__shared__", PROF_SHARED},
};

static struct {
  struct lock lock;
  struct hash_table by_code; // Arrays of the addresses of their blocks.
} opened;
CLEAR_IN_CHILD(opened);

static bool has_block(uintptr_t address, uint64_t least_bytes) {
  struct block *block = block_find(address);
  bool is_there = block && prof_is_declared(block->space) && block->bytes >= least_bytes;
  block_release(block);
  return is_there;
}

static void remember(const void *code, uintptr_t address) {
  struct array *addresses = hash_table_get(&opened.by_code, (uintptr_t)code);
  if (!addresses) {
    addresses = internal_alloc(sizeof *addresses);
    if (!addresses || !hash_table_put(&opened.by_code, (uintptr_t)code, addresses))
      return;
  }
  uintptr_t *last = array_grow(addresses, sizeof *last, 1);
  if (last)
    *last = address;
}

static void open_block(const struct plan *plan, const struct device *device, const void *code,
                       const struct gpu_variable *variable, uint64_t bytes) {
  if (!bytes || !plan->sources || has_block(variable->address, bytes))
    return;
  struct stack stack = {.api = kinds[variable->kind].keyword};
  sources_declaration(plan->sources, variable->frame, &stack);
  struct block *block = block_open_at(&stack, kinds[variable->kind].space, variable->address, bytes,
                                      BLOCK_DEVICE_VISIBLE);
  if (!block)
    return;
  remember(code, variable->address);
  block_flag(block, variable->has_unseen_accesses ? PROF_NO_DEVICE_COUNTS : 0);
  guarded_lock(&gpu_lock);
  struct buffer *buffer = block->owner_data;
  if (buffer) {
    buffer->api = device->api;
    buffer->device = device->number;
  }
  guarded_unlock(&gpu_lock);
}

void variables_open(const struct plan *plan, const struct device *device, const void *code) {
  lock_take(&opened.lock);
  for (size_t i = 0; i < plan->header.variable_count; i++)
    open_block(plan, device, code, &plan->variables[i], plan->variables[i].bytes);
  lock_drop(&opened.lock);
}

void variables_fit_launch(const struct plan *plan, const struct device *device, const void *code,
                          uint64_t shared_bytes) {
  lock_take(&opened.lock);
  for (size_t i = 0; i < plan->header.variable_count; i++)
    if (!plan->variables[i].bytes)
      open_block(plan, device, code, &plan->variables[i], shared_bytes);
  lock_drop(&opened.lock);
}

void variables_close(const void *code) {
  lock_take(&opened.lock);
  struct array *addresses = hash_table_get(&opened.by_code, (uintptr_t)code);
  if (addresses) {
    for (const uintptr_t *at = addresses->items; addresses->count; addresses->count--, at++)
      if (has_block(*at, 0))
        block_close(NULL, *at);
    hash_table_remove(&opened.by_code, (uintptr_t)code);
    array_release(addresses);
    internal_free(addresses, sizeof *addresses);
  }
  lock_drop(&opened.lock);
}
