// The kernels that the program has registered or loaded, and the code objects that hold them.
#include "gpu/launch/kernels.h"

#include "base/hash_table.h"
#include "base/log.h"
#include "gpu/buffers/buffers.h"
#include "gpu/common/gpu_lock.h"
#include "gpu/launch/state.h"
#include "gpu/launch/variables.h"

#include <string.h>

static const char *const clone_suffixes[CLONE_KINDS] = {GPU_BLOCKS_SUFFIX, GPU_LOOKUP_SUFFIX};

static struct hash_table kernels_by_code, kernels_by_handle, kernels_by_key, handles_by_alias;
static struct hash_table code_by_symbol;

// The length of the name without the suffix, or 0 if it has no such suffix.
static size_t length_before(const char *name, const char *suffix) {
  size_t length = strlen(name), suffix_length = strlen(suffix);
  bool has_suffix = length > suffix_length && strcmp(name + length - suffix_length, suffix) == 0;
  return has_suffix ? length - suffix_length : 0;
}

// A kernel, its clones and its plan may come in any order.
static struct kernel *kernel_named(const void *code, const char *name, size_t length) {
  uint64_t key = (uintptr_t)code;
  for (size_t i = 0; i < length; i++)
    key = hash_step(key, name[i]);
  key |= 1;
  struct kernel *kernel = hash_table_get(&kernels_by_key, key);
  if (kernel || !code)
    return kernel;
  kernel = internal_alloc(sizeof *kernel);
  if (!kernel)
    return NULL;
  kernel->sibling = hash_table_get(&kernels_by_code, (uintptr_t)code);
  kernel->key = key;
  kernel->code = code;
  hash_table_put(&kernels_by_key, key, kernel);
  hash_table_put(&kernels_by_code, (uintptr_t)code, kernel);
  return kernel;
}

static bool add_if_clone(const void *code, const void *handle, const char *name) {
  for (int kind = 0; kind < CLONE_KINDS; kind++) {
    size_t length = length_before(name, clone_suffixes[kind]);
    struct kernel *kernel = length ? kernel_named(code, name, length) : NULL;
    if (kernel)
      kernel->clones[kind] = handle;
    if (length)
      return true;
  }
  return false;
}

static void add_kernel(const void *code, const void *handle, const char *name, bool is_loaded) {
  struct kernel *kernel = kernel_named(code, name, strlen(name));
  if (!kernel || kernel->handle == handle)
    return;
  if (kernel->handle) {
    hash_table_put(&handles_by_alias, (uintptr_t)handle, (void *)kernel->handle);
    return;
  }
  kernel->is_loaded = is_loaded;
  kernel->name = is_loaded ? internal_strdup(name) : name;
  if (!kernel->name)
    return;
  kernel->handle = handle;
  kernel->next_same_handle = hash_table_get(&kernels_by_handle, (uintptr_t)handle);
  hash_table_put(&kernels_by_handle, (uintptr_t)handle, kernel);
}

void kernel_add(const void *code, const void *handle, const char *name, bool is_loaded) {
  if (!handle || !name)
    return;
  guarded_lock(&gpu_lock);
  if (!add_if_clone(code, handle, name))
    add_kernel(code, handle, name, is_loaded);
  guarded_unlock(&gpu_lock);
}

static void set_plan_variable(const void *code, const char *name, size_t length,
                              const void *variable) {
  guarded_lock(&gpu_lock);
  struct kernel *kernel = kernel_named(code, name, length);
  if (kernel)
    kernel->plan_variable = variable;
  guarded_unlock(&gpu_lock);
}

void kernels_add_variable(const void *code, const void *shadow, const char *name) {
  if (name && strcmp(name, "__gpu_memprof_channel") == 0)
    WARN_ONCE("some kernels were compiled by an earlier gpu-memprof, and their launches are not "
              "measured; compile them again");
  size_t length = name ? length_before(name, GPU_PLAN_SUFFIX) : 0;
  if (!length) {
    guarded_lock(&gpu_lock);
    if (shadow && code)
      hash_table_put(&code_by_symbol, (uintptr_t)shadow, (void *)code);
    guarded_unlock(&gpu_lock);
    return;
  }
  set_plan_variable(code, name, length, shadow);
  if (((const struct gpu_plan *)shadow)->features & GPU_DETAIL)
    buffers_keep_freed();
}

void kernel_add_from_module(struct api *api, function_getter get, void *module, const void *handle,
                            const char *name) {
  if (kernel_find(handle))
    return;
  kernel_add(module, handle, name, true);
  size_t length = strlen(name), room = length + sizeof GPU_BLOCKS_SUFFIX, plan_bytes;
  char *longer = internal_alloc(room);
  if (!longer)
    return;
  char *suffix = stpcpy(longer, name);
  stpcpy(suffix, GPU_PLAN_SUFFIX);

  struct own_calls own = own_calls_begin(api, CURRENT_DEVICE);
  void *address, *clone;
  if (!api->calls.module_variable(&address, &plan_bytes, module, longer)) {
    set_plan_variable(module, name, length, address);
    for (int kind = 0; kind < CLONE_KINDS; kind++) {
      stpcpy(suffix, clone_suffixes[kind]);
      if (!get(&clone, module, longer))
        kernel_add(module, clone, longer, true);
    }
  }
  own_calls_end(&own);
  internal_free(longer, room);
}

static void forget_handle(struct kernel *kernel) {
  struct kernel *first = hash_table_get(&kernels_by_handle, (uintptr_t)kernel->handle);
  for (struct kernel **link = &first; *link; link = &(*link)->next_same_handle) {
    if (*link == kernel) {
      *link = kernel->next_same_handle;
      break;
    }
  }
  if (first)
    hash_table_put(&kernels_by_handle, (uintptr_t)kernel->handle, first);
  else
    hash_table_remove(&kernels_by_handle, (uintptr_t)kernel->handle);
}

static void free_kernel(struct kernel *kernel) {
  hash_table_remove(&kernels_by_key, kernel->key);
  if (kernel->handle)
    forget_handle(kernel);
  for (struct plan *plan = kernel->plans, *next; plan; plan = next) {
    next = plan->next;
    plan_release(plan);
  }
  if (kernel->is_loaded && kernel->name)
    internal_free((char *)kernel->name, strlen(kernel->name) + 1);
  internal_free(kernel, sizeof *kernel);
}

void kernels_remove(const void *code) {
  if (!code)
    return;
  variables_close(code);
  guarded_lock(&gpu_lock);
  for (struct kernel *kernel = hash_table_get(&kernels_by_code, (uintptr_t)code), *next; kernel;
       kernel = next) {
    next = kernel->sibling;
    free_kernel(kernel);
  }
  hash_table_remove(&kernels_by_code, (uintptr_t)code);
  guarded_unlock(&gpu_lock);
}

void kernel_add_alias(struct api *api, alias_getter get, const void *alias, const void *handle) {
  if (!alias || !handle)
    return;
  guarded_lock(&gpu_lock);
  hash_table_put(&handles_by_alias, (uintptr_t)alias, (void *)handle);
  guarded_unlock(&gpu_lock);
  struct kernel *kernel = kernel_instrumented_copy(kernel_find(handle));
  if (!kernel)
    return;
  struct own_calls own = own_calls_begin(api, CURRENT_DEVICE);
  for (int kind = 0; kind < CLONE_KINDS; kind++) {
    void *clone;
    if (kernel->clones[kind] && !get(&clone, kernel->clones[kind]))
      kernel->clone_aliases[kind] = clone;
  }
  own_calls_end(&own);
}

struct kernel *kernel_find(const void *handle) {
  if (!handle)
    return NULL;
  guarded_lock(&gpu_lock);
  struct kernel *kernel = hash_table_get(&kernels_by_handle, (uintptr_t)handle);
  const void *real = kernel ? NULL : hash_table_get(&handles_by_alias, (uintptr_t)handle);
  if (real)
    kernel = hash_table_get(&kernels_by_handle, (uintptr_t)real);
  guarded_unlock(&gpu_lock);
  return kernel;
}

struct kernel *kernel_instrumented_copy(struct kernel *kernel) {
  while (kernel && !kernel->plan_variable)
    kernel = kernel->next_same_handle;
  return kernel;
}

// Two units that are linked as one may each give the kernel a handle of the first kind.
const void *kernel_clone(const struct kernel *kernel, enum clone_kind kind,
                         const void *launched_as) {
  bool is_alias = launched_as != kernel->handle && kernel->clone_aliases[kind];
  return is_alias ? kernel->clone_aliases[kind] : kernel->clones[kind];
}

struct plan *kernel_plan(struct kernel *kernel, struct device *device) {
  struct plan *plan = kernel->plans;
  while (plan && plan->device != device->number)
    plan = plan->next;
  if (!kernel->plan_variable || LIKELY(plan && plan->device_generation == device->generation &&
                                       plan->process_number == gpu_process_number))
    return plan;
  void *address = (void *)kernel->plan_variable;
  if (!kernel->is_loaded && device->api->calls.symbol_address(&address, kernel->plan_variable))
    return NULL;
  plan = plan_read(device, address);
  if (!plan)
    return NULL;
  plan->process_number = gpu_process_number;
  variables_open(plan, device, kernel->code);
  guarded_lock(&gpu_lock);
  if (plan->header.features & GPU_DETAIL)
    buffers_keep_freed();
  plan->next = kernel->plans;
  kernel->plans = plan;
  guarded_unlock(&gpu_lock);
  return plan;
}

static bool is_in_buffer(const void *address) {
  struct block *block = block_find((uintptr_t)address);
  block_release(block);
  return block;
}

// Each kernel's plan lists the variables of its unit, and a code object may have several units.
char *symbol_on_device(struct api *api, const void *symbol) {
  guarded_lock(&gpu_lock);
  const void *code = symbol ? hash_table_get(&code_by_symbol, (uintptr_t)symbol) : NULL;
  struct kernel *kernel = code ? hash_table_get(&kernels_by_code, (uintptr_t)code) : NULL;
  guarded_unlock(&gpu_lock);
  int number = api_device(api, NULL);
  struct own_calls own = own_calls_begin(api, CURRENT_DEVICE);
  struct device *device = device_for(api, number);
  void *address = NULL;
  if (api->calls.symbol_address(&address, symbol))
    address = NULL;
  for (; device && address && kernel && !is_in_buffer(address); kernel = kernel->sibling)
    kernel_plan(kernel, device);
  own_calls_end(&own);
  return address;
}
