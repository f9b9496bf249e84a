// Records OpenCL's objects, their retain counts, the bytes that are copied, and launches.
#include "gpu/adapters/opencl_objects.h"

#include "base/hash_table.h"
#include "blocks/tracked_block.h"
#include "gpu/common/dispatch.h"
#include "gpu/common/find_function.h"
#include "gpu/common/gpu_lock.h"

enum {
  CL_MEM_USE_HOST_PTR = 1 << 3,
  CL_MEM_COPY_HOST_PTR = 1 << 5,
  CL_MEM_SIZE = 0x1102,
  CL_MEM_ASSOCIATED_MEMOBJECT = 0x1107,
  CL_IMAGE_ELEMENT_SIZE = 0x1111,
  CL_KERNEL_FUNCTION_NAME = 0x1190,
};

// Only the handles that the program holds more than once are here, with how many times more.
static struct hash_table extra_references;

struct query {
  const char *name;
  int (*_Atomic get)(void *object, unsigned what, size_t bytes, void *value, size_t *needed_bytes);
};
static struct query memory_info = {.name = "clGetMemObjectInfo"};
static struct query image_info = {.name = "clGetImageInfo"};
static struct query kernel_info = {.name = "clGetKernelInfo"};

// Returns how many bytes the answer has; `value` gets it if it fits.
static size_t ask(struct query *query, void *object, unsigned what, void *value, size_t bytes) {
  if (!query->get)
    query->get = (__typeof__(&*query->get))find_function(query->name);
  size_t needed_bytes = 0;
  if (query->get && query->get(object, what, bytes, value, &needed_bytes) != 0)
    query->get(object, what, 0, NULL, &needed_bytes);
  return needed_bytes;
}

// A sub-buffer's bytes, and those of an image that is made from a buffer, are that buffer's.
static void *outer_of(void *memory) {
  void *outer = NULL;
  ask(&memory_info, memory, CL_MEM_ASSOCIATED_MEMOBJECT, &outer, sizeof outer);
  return outer;
}

static void *storage_of(void *memory) {
  for (void *outer = outer_of(memory); outer; outer = outer_of(memory))
    memory = outer;
  return memory;
}

void cl_created(const struct call_site *site, const void *handle) {
  if (handle)
    block_open(site, PROF_OPENCL, (uintptr_t)handle, 0, BLOCK_HANDLE);
}

void cl_memory_created(const struct call_site *site, void *memory, uint64_t flags,
                       const void *host) {
  if (!memory)
    return;
  size_t bytes = 0;
  void *outer = outer_of(memory);
  if (!outer)
    ask(&memory_info, memory, CL_MEM_SIZE, &bytes, sizeof bytes);
  struct block *block = block_open(site, PROF_OPENCL, (uintptr_t)memory, bytes, BLOCK_HANDLE);
  if (block && outer) { // The buffer lives for as long as this does.
    block->held_handle = (uintptr_t)outer;
    cl_retained(outer);
  }
  if (flags & CL_MEM_COPY_HOST_PTR)
    block_add_copy(block, bytes, 0);
  if (flags & CL_MEM_USE_HOST_PTR)
    block_flag(block, PROF_HOST_COPIED);
  if (host)
    block_note_host_copy((uintptr_t)host);
}

// Returns the count from before.
static uintptr_t change_extra_references(const void *handle, int change) {
  guarded_lock(&gpu_lock);
  uintptr_t count = (uintptr_t)hash_table_get(&extra_references, (uintptr_t)handle);
  if (count + change == 0)
    hash_table_remove(&extra_references, (uintptr_t)handle);
  else if (count || change > 0)
    hash_table_put(&extra_references, (uintptr_t)handle, (void *)(count + change));
  guarded_unlock(&gpu_lock);
  return count;
}

void cl_retained(const void *handle) {
  if (handle)
    change_extra_references(handle, 1);
}

bool cl_releasing(const struct call_site *site, const void *handle) {
  if (!handle || change_extra_references(handle, -1))
    return true;
  struct block *block = block_find((uintptr_t)handle);
  bool is_known = block && block->address == (uintptr_t)handle && block->space == PROF_OPENCL;
  const void *outer = is_known ? (void *)block->held_handle : NULL;
  block_release(block);
  if (!is_known || !block_close(site, (uintptr_t)handle))
    return false;
  cl_releasing(site, outer);
  return true;
}

void cl_add_to_address(const void *address, uint64_t bytes_in, uint64_t bytes_out) {
  struct block *block = block_find((uintptr_t)address);
  if (block)
    block_add_copy(block, bytes_in, bytes_out);
  else
    block_note_host_copy((uintptr_t)address);
  block_release(block);
}

void cl_add_to_memory(void *memory, uint64_t bytes_in, uint64_t bytes_out) {
  struct block *block = block_find((uintptr_t)storage_of(memory));
  block_add_copy(block, bytes_in, bytes_out);
  block_release(block);
}

void cl_mapped(void *memory) {
  struct block *block = block_find((uintptr_t)storage_of(memory));
  block_flag(block, PROF_HOST_COPIED);
  block_release(block);
}

uint64_t cl_region_bytes(void *image, const size_t *region) {
  size_t pixel_bytes = 1;
  if (image)
    ask(&image_info, image, CL_IMAGE_ELEMENT_SIZE, &pixel_bytes, sizeof pixel_bytes);
  return region[0] * region[1] * region[2] * pixel_bytes;
}

static uint64_t kernel_id(void *kernel) {
  char name[256] = "(unknown kernel)";
  size_t bytes = kernel ? ask(&kernel_info, kernel, CL_KERNEL_FUNCTION_NAME, name, sizeof name) : 0;
  char *long_name = bytes > sizeof name ? internal_alloc(bytes) : NULL;
  if (long_name)
    ask(&kernel_info, kernel, CL_KERNEL_FUNCTION_NAME, long_name, bytes);
  uint64_t id = dispatch_kernel_id(long_name ? long_name : name);
  internal_free(long_name, bytes);
  return id;
}

void cl_launched(void *kernel, unsigned dimensions, const size_t *items, const size_t *group) {
  struct prof_dispatch dispatch = {.kernel = kernel_id(kernel), .state = PROF_IN_OPENCL};
  for (unsigned axis = 0; axis < 3; axis++) {
    dispatch.grid[axis] = items && axis < dimensions ? items[axis] : 1;
    if (group)
      dispatch.workgroup[axis] = axis < dimensions ? group[axis] : 1;
  }
  dispatch_number(&dispatch);
  dispatch_write(&dispatch, NULL, 0);
}
