// Fills in what a dispatch's record says of its kernel, its stream and its stack.
#include "gpu/launch/describe.h"

#include "base/fork.h"
#include "base/hash_table.h"
#include "base/reentrancy.h"
#include "gpu/common/dispatch.h"
#include "gpu/launch/state.h"
#include "profile/record_queue.h"
#include "stacks/modules.h"
#include "stats/context_stats.h"

enum { MODULE_SHARED_BYTES = 1, MODULE_SCRATCH_BYTES = 3, MODULE_REGISTERS = 4 };

static struct {
  struct lock lock;
  struct hash_table streams, stacks;
  uint64_t stream_count;
  struct prof_frame frames[MAX_FRAMES];
} numbers;
CLEAR_IN_CHILD(numbers);

static THREAD_LOCAL uint64_t own_stream_number;

static void forget_own_stream(void) {
  own_stream_number = 0;
}
RUN_IN_CHILD(forget_own_stream);

static uint64_t stream_number(const void *stream) {
  if (!stream || stream == API_LEGACY_STREAM)
    return 0;
  if (stream == API_PER_THREAD_STREAM) {
    if (!own_stream_number)
      own_stream_number = ++numbers.stream_count;
    return own_stream_number;
  }
  uint64_t number = (uintptr_t)hash_table_get(&numbers.streams, (uintptr_t)stream);
  if (!number) {
    number = ++numbers.stream_count;
    hash_table_put(&numbers.streams, (uintptr_t)stream, (void *)number);
  }
  return number;
}

void describe_forget_stream(const void *stream) {
  if (!stream)
    return;
  guarded_lock(&numbers.lock);
  hash_table_remove(&numbers.streams, (uintptr_t)stream);
  guarded_unlock(&numbers.lock);
}

// Once a library is unloaded, the same addresses may be another's.
static uint64_t stack_id(const struct stack *stack) {
  uint64_t key = hash_step(stack->hash, unload_count) | 1, identity;
  struct prof_launch_stack record = {(uintptr_t)hash_table_get(&numbers.stacks, key)};
  if (record.id)
    return record.id;
  record.id = numbers.stacks.count + 1;
  if (!hash_table_put(&numbers.stacks, key, (void *)record.id))
    return 0;
  size_t depth = modules_resolve(stack, numbers.frames, &identity);
  profile_add(&(struct prof_record){PROF_LAUNCH_STACK, PROF_FIELDS(record),
                                    PROF_ROWS(numbers.frames, depth), .strings = {stack->api}});
  return record.id;
}

static void describe_call(struct launch *launch) {
  struct stack stack;
  unwind(reentrancy.driver_site, &stack);
  guarded_lock(&numbers.lock);
  launch->dispatch.stream_plus_one = stream_number(launch->stream) + 1;
  launch->dispatch.stack = stack_id(&stack);
  guarded_unlock(&numbers.lock);
}

static struct kernel_resources loaded_resources(const struct api_calls *calls, void *function) {
  int shared_bytes = 0, scratch_bytes = -1, registers = 0;
  calls->module_attribute(&shared_bytes, MODULE_SHARED_BYTES, function);
  calls->module_attribute(&scratch_bytes, MODULE_SCRATCH_BYTES, function);
  calls->module_attribute(&registers, MODULE_REGISTERS, function);
  return (struct kernel_resources){shared_bytes, scratch_bytes + 1, registers};
}

static struct kernel_resources registered_resources(const struct api *api, const void *handle) {
  union {
    size_t sizes[64]; // Larger than any version's struct.
    int counts[128];
  } answer = {0};
  if (api->calls.kernel_attributes(&answer, handle))
    return (struct kernel_resources){0};
  return (struct kernel_resources){answer.sizes[api->shared_bytes_offset / sizeof(size_t)],
                                   answer.sizes[API_SCRATCH_BYTES_OFFSET / sizeof(size_t)] + 1,
                                   answer.counts[api->registers_offset / sizeof(int)]};
}

void describe_launch(struct launch *launch, struct kernel *kernel, const char *fallback) {
  describe_call(launch);
  if (!kernel) {
    const char *name = api_kernel_name(launch->api, launch->kernel);
    launch->dispatch.kernel = dispatch_kernel_id(name ? name : fallback);
    return;
  }
  if (__atomic_load_n(&kernel->process_number, __ATOMIC_ACQUIRE) != gpu_process_number) {
    kernel->id = dispatch_kernel_id(kernel->name);
    kernel->resources = kernel->is_loaded
                            ? loaded_resources(&launch->api->calls, (void *)kernel->handle)
                            : registered_resources(launch->api, kernel->handle);
    __atomic_store_n(&kernel->process_number, gpu_process_number, __ATOMIC_RELEASE);
  }
  launch->dispatch.kernel = kernel->id;
  launch->dispatch.lds_bytes += kernel->resources.lds_bytes;
  launch->dispatch.scratch_bytes_plus_one = kernel->resources.scratch_bytes_plus_one;
  launch->dispatch.registers = kernel->resources.registers;
}
