// The functions of gpu_memprof.h.
#include "base/log.h"
#include "base/reentrancy.h"
#include "blocks/labels.h"
#include "blocks/live_sets.h"
#include "blocks/sub_blocks.h"
#include "stats/named_ranges.h"

#define __GPU_MEMPROF__
#pragma GCC visibility push(default)
#include "include/gpu_memprof.h"
#pragma GCC visibility pop

static const char *name_of(const char *pool) {
  return pool && pool[0] ? pool : "unnamed";
}

void gpu_memprof_pool_alloc(const char *pool, const void *ptr, size_t size) {
  if (ptr)
    sub_block_open(CALL_SITE("gpu_memprof_pool_alloc"), name_of(pool), (uintptr_t)ptr, size);
}

void gpu_memprof_pool_free(const char *pool, const void *ptr) {
  if (ptr)
    sub_block_close(CALL_SITE("gpu_memprof_pool_free"), name_of(pool), (uintptr_t)ptr);
}

void gpu_memprof_mark(const char *label) {
  if (guard_is_held())
    WARN_ONCE("a signal handler made a mark during an allocation; that mark is missing");
  else
    live_sets_mark(label);
}

// Memory that is in no block, such as a static array's, needs no name.
void gpu_memprof_label(const void *ptr, const char *label) {
  if (ptr)
    label_block((uintptr_t)ptr, label);
}

void gpu_memprof_range_push(const char *name) {
  named_range_push(name);
}

void gpu_memprof_range_pop(void) {
  named_range_pop();
}
