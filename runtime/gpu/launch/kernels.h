// The kernels that the program has registered or loaded, and the code objects that hold them.
// These functions take gpu_lock. What they return lasts until its code object is unloaded.
#pragma once

#include "gpu/counters/plan.h"

enum clone_kind { BLOCKS_CLONE, LOOKUP_CLONE, CLONE_KINDS };

// As in struct prof_dispatch.
struct kernel_resources {
  uint64_t lds_bytes, scratch_bytes_plus_one, registers;
};

struct kernel {
  const char *name;
  const void *handle, *code;
  struct kernel *sibling;          // The next in the code object.
  struct kernel *next_same_handle; // Another code object's copy of the same template.
  uint64_t key;                    // Of the code object and the name.
  bool is_loaded;                  // By the module API. It owns its name.

  // NULL unless it is instrumented. The second are for launches by an alias.
  const void *clones[CLONE_KINDS], *clone_aliases[CLONE_KINDS];
  const void
      *plan_variable; // Its address if the kernel `is_loaded`, or else the host's name for it.
  struct plan *_Atomic plans;

  // Found at its first launch in each process.
  uint64_t process_number, id;
  struct kernel_resources resources;
};

// `name` may be that of a clone. It is copied only for a kernel that `is_loaded`.
void kernel_add(const void *code, const void *handle, const char *name, bool is_loaded);
void kernels_add_variable(const void *code, const void *shadow, const char *name);
void kernels_remove(const void *code);

// After a kernel was taken from a module: looks there for its plan and its clones.
typedef int (*function_getter)(void **function, void *module, const char *name);
void kernel_add_from_module(struct api *api, function_getter get, void *module, const void *handle,
                            const char *name);

// After `get` gave a kernel a handle of a second kind. Its clones get one too.
typedef int (*alias_getter)(void **alias, const void *handle);
void kernel_add_alias(struct api *api, alias_getter get, const void *alias, const void *handle);

struct kernel *kernel_find(const void *handle);

// One with the same handle that has a plan, or NULL.
struct kernel *kernel_instrumented_copy(struct kernel *kernel);

// A handle of the same kind as `launched_as`.
const void *kernel_clone(const struct kernel *kernel, enum clone_kind kind,
                         const void *launched_as);

// The first call for a device reads it from there, so it needs own_calls. NULL if there is none.
struct plan *kernel_plan(struct kernel *kernel, struct device *device);

// The address on the current device of the variable that the host knows as `symbol`, or NULL. Its
// block is open afterwards. It calls the driver.
char *symbol_on_device(struct api *api, const void *symbol);
