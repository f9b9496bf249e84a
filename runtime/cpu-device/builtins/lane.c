// What kernels call for one work-item: address spaces, malloc and traps.
#include "api/memory.h"
#include "execute/crash.h"
#include "execute/group.h"

#define LANE(type, name) EXPORT type __cpu_device_##name

static bool is_inside(const struct mapping *mapping, const void *address) {
  return (uintptr_t)address - (uintptr_t)mapping->start < mapping->bytes;
}

LANE(bool, is_shared)(const void *address) {
  return is_inside(&this_group()->shared_memory, address);
}

LANE(bool, is_private)(const void *address) {
  return is_inside(&this_wave->fiber->stack, address);
}

LANE(void *, dm_alloc)(uint64_t bytes) {
  void *block = NULL;
  allocate_block(&block, bytes, KERNEL_HEAP, 0);
  return block;
}

LANE(void, dm_dealloc)(void *block) {
  free_block(block, KERNEL_HEAP);
}

LANE(void, trap)(void) {
  abort_kernel("trapped");
}
