// The kernels that the program has registered or loaded, and the code objects that hold them.
#include "gpu/launch/kernels.h"

#include "base/hash_table.h"
#include "gpu/buffers/buffers.h"
#include "gpu/common/gpu_lock.h"

#include <string.h>

atomic_bool kernels_are_instrumented;

static struct hash_table code_by_handle, kernels_by_handle, kernels_by_key, handles_by_alias;

static struct code_object *code_for(const void *handle) {
  if (!handle)
    return NULL;
  struct code_object *code = hash_table_get(&code_by_handle, (uintptr_t)handle);
  if (code)
    return code;
  code = internal_alloc(sizeof *code);
  if (!code)
    return NULL;
  code->handle = handle;
  hash_table_put(&code_by_handle, (uintptr_t)handle, code);
  return code;
}

// A kernel and its exact variant may come in either order.
static struct kernel *kernel_named(struct code_object *code, const char *name, size_t length) {
  uint64_t key = (uintptr_t)code;
  for (size_t i = 0; i < length; i++)
    key = hash_step(key, name[i]);
  key |= 1;
  struct kernel *kernel = hash_table_get(&kernels_by_key, key);
  if (kernel)
    return kernel;
  kernel = internal_alloc(sizeof *kernel);
  if (!kernel)
    return NULL;
  *kernel = (struct kernel){code, .sibling = code->kernels, .key = key};
  hash_table_put(&kernels_by_key, key, kernel);
  code->kernels = kernel;
  return kernel;
}

static void set_handle(struct kernel *kernel, const void *handle) {
  kernel->handle = handle;
  kernel->next_same_handle = hash_table_get(&kernels_by_handle, (uintptr_t)handle);
  hash_table_put(&kernels_by_handle, (uintptr_t)handle, kernel);
}

void kernel_add(const void *code_handle, const void *handle, const char *name, bool is_loaded) {
  if (!handle || !name)
    return;
  size_t length = strlen(name), suffix = strlen(GPU_EXACT_VARIANT_SUFFIX);
  bool is_exact_variant =
      length > suffix && strcmp(name + length - suffix, GPU_EXACT_VARIANT_SUFFIX) == 0;
  guarded_lock(&gpu_lock);
  struct code_object *code = code_for(code_handle);
  struct kernel *kernel =
      code ? kernel_named(code, name, is_exact_variant ? length - suffix : length) : NULL;
  if (kernel && is_exact_variant) {
    kernel->exact_variant = handle;
  } else if (kernel && !kernel->handle) {
    kernel->is_loaded = is_loaded;
    kernel->name = is_loaded ? internal_strdup(name) : name;
    if (kernel->name)
      set_handle(kernel, handle);
  } else if (kernel && kernel->handle != handle) {
    hash_table_put(&handles_by_alias, (uintptr_t)handle, (void *)kernel->handle);
  }
  guarded_unlock(&gpu_lock);
}

static void add_channel(const void *code_handle, const void *symbol, void *address,
                        uint64_t features) {
  guarded_lock(&gpu_lock);
  struct code_object *code = code_for(code_handle);
  if (code && !code->bound_storage)
    code->bound_storage = internal_alloc(MAX_DEVICES * sizeof *code->bound_storage);
  if (code && code->bound_storage) {
    code->channel_symbol = symbol;
    code->channel_address = address;
    code->features |= features;
  }
  if (features & GPU_USES_DETAIL)
    buffers_keep_freed();
  kernels_are_instrumented = true;
  guarded_unlock(&gpu_lock);
}

void kernels_add_variable(const void *code_handle, const void *symbol, const char *name) {
  if (name && strcmp(name, GPU_CHANNEL_NAME) == 0)
    add_channel(code_handle, symbol, NULL, ((const struct gpu_channel *)symbol)->features);
}

void kernel_add_from_module(struct api *api, function_getter get, void *module, const void *handle,
                            const char *name) {
  if (kernel_find(handle))
    return;
  kernel_add(module, handle, name, true);
  size_t name_bytes = strlen(name) + sizeof GPU_EXACT_VARIANT_SUFFIX, channel_bytes;
  char *variant_name = internal_alloc(name_bytes);
  if (!variant_name)
    return;
  memcpy(stpcpy(variant_name, name), GPU_EXACT_VARIANT_SUFFIX, sizeof GPU_EXACT_VARIANT_SUFFIX);

  struct own_calls own = own_calls_begin(api, CURRENT_DEVICE);
  void *exact_variant, *address;
  struct gpu_channel channel;
  if (!api->calls.module_variable(&address, &channel_bytes, module, GPU_CHANNEL_NAME) &&
      !get(&exact_variant, module, variant_name) &&
      !api->calls.copy_now(&channel, address, sizeof channel, API_DEVICE_TO_HOST)) {
    add_channel(module, NULL, address, channel.features);
    kernel_add(module, exact_variant, variant_name, true);
  }
  own_calls_end(&own);
  internal_free(variant_name, name_bytes);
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

void kernels_remove(const void *code_handle) {
  guarded_lock(&gpu_lock);
  struct code_object *code =
      code_handle ? hash_table_get(&code_by_handle, (uintptr_t)code_handle) : NULL;
  while (code && code->kernels) {
    struct kernel *kernel = code->kernels;
    code->kernels = kernel->sibling;
    hash_table_remove(&kernels_by_key, kernel->key);
    if (kernel->handle)
      forget_handle(kernel);
    if (kernel->is_loaded && kernel->name)
      internal_free((char *)kernel->name, strlen(kernel->name) + 1);
    internal_free(kernel, sizeof *kernel);
  }
  if (code) {
    hash_table_remove(&code_by_handle, (uintptr_t)code_handle);
    internal_free(code->bound_storage, MAX_DEVICES * sizeof *code->bound_storage);
    internal_free(code, sizeof *code);
  }
  guarded_unlock(&gpu_lock);
}

void kernel_add_alias(const void *alias, const void *handle) {
  guarded_lock(&gpu_lock);
  if (alias && handle)
    hash_table_put(&handles_by_alias, (uintptr_t)alias, (void *)handle);
  guarded_unlock(&gpu_lock);
}

struct kernel *kernel_find(const void *handle) {
  if (!handle)
    return NULL;
  guarded_lock(&gpu_lock);
  struct kernel *kernel = hash_table_get(&kernels_by_handle, (uintptr_t)handle);
  const void *first_handle = kernel ? NULL : hash_table_get(&handles_by_alias, (uintptr_t)handle);
  if (first_handle)
    kernel = hash_table_get(&kernels_by_handle, (uintptr_t)first_handle);
  guarded_unlock(&gpu_lock);
  return kernel;
}
