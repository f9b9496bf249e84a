// The kernels that the program has registered or loaded, and the code objects that hold them.
// These functions take gpu_lock. What they return lasts until its code object is unloaded.
#pragma once

#include "gpu/common/api.h"

enum { MAX_DEVICES = 64 };

struct code_object {
  const void *handle;
  const void *channel_symbol; // The host's name for the channel, if the code was registered.
  void *channel_address;      // Its address, if the code was loaded as a module.
  uint64_t features;
  uint64_t *bound_storage; // By device: the number of the storage that the channel points to.
  struct kernel *kernels;
};

// As in struct prof_dispatch.
struct kernel_resources {
  uint64_t lds_bytes, scratch_bytes_plus_one, registers;
};

struct kernel {
  struct code_object *code;
  const char *name;
  const void *handle;
  const void *exact_variant;       // NULL unless it is instrumented.
  struct kernel *sibling;          // The next in the code object.
  struct kernel *next_same_handle; // Another code object's copy of the same template.
  uint64_t key;                    // Of the code object and the name.
  bool is_loaded;                  // By the module API. It owns its name.

  // Found at its first launch in each process.
  uint64_t process_number, id;
  struct kernel_resources resources;
};

// `name` may be that of an exact variant. It is copied only for a kernel that `is_loaded`.
void kernel_add(const void *code_handle, const void *handle, const char *name, bool is_loaded);
void kernels_add_variable(const void *code_handle, const void *symbol, const char *name);
void kernels_remove(const void *code_handle);

// After a kernel was taken from a module: looks there for its exact variant and its channel.
typedef int (*function_getter)(void **function, void *module, const char *name);
void kernel_add_from_module(struct api *api, function_getter get, void *module, const void *handle,
                            const char *name);

// CUDA can give a kernel a second handle.
void kernel_add_alias(const void *alias, const void *handle);

struct kernel *kernel_find(const void *handle);

// Whether any instrumented code has been seen.
extern atomic_bool kernels_are_instrumented;
