// A Kokkos tool that turns Views into labels, and kernels and regions into ranges. Kokkos takes one
// tool, so this one passes every call on to the tool that the user chose.
#include "include/gpu_memprof.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct space_handle {
  char name[64];
};

struct tool_settings {
  bool requires_global_fencing;
};

static void *other_tool;

static void *other_function(const char *name) {
  void *function = other_tool ? dlsym(other_tool, name) : NULL;
  dlerror();
  return function;
}

// This library's names are not yet global now, so the other tool binds to its own. The runtime
// answers for getenv, but not for secure_getenv.
__attribute__((constructor)) static void load_other_tool(void) {
  const char *list = secure_getenv("KOKKOS_TOOLS_LIBS");
  if (!list)
    list = secure_getenv("KOKKOS_PROFILE_LIBRARY");
  char path[4096];
  if (!list || !*list)
    return;
  // The first of a list loads the rest.
  snprintf(path, sizeof path, "%.*s", (int)strcspn(list, ";"), list);
  other_tool = strstr(path, "libgpu-memprof-kokkos") ? NULL : dlopen(path, RTLD_NOW | RTLD_GLOBAL);
  const char *error = dlerror();
  if (error)
    fprintf(stderr, "gpu-memprof: cannot load the Kokkos tool: %s; check KOKKOS_TOOLS_LIBS\n",
            error);
}

// The other tool's function of this name, or NULL.
#define OTHER(name)                                                                                \
  ({                                                                                               \
    static __typeof__(&name) _Atomic function;                                                     \
    static _Atomic bool is_known;                                                                  \
    if (!is_known) {                                                                               \
      function = (__typeof__(&name))other_function(#name);                                         \
      is_known = true;                                                                             \
    }                                                                                              \
    (__typeof__(&name))function;                                                                   \
  })

#define PASS_ON(name, ...)                                                                         \
  do {                                                                                             \
    __typeof__(&name) other = OTHER(name);                                                         \
    if (other)                                                                                     \
      other(__VA_ARGS__);                                                                          \
  } while (0)

void kokkosp_allocate_data(struct space_handle space, const char *label, const void *start,
                           uint64_t bytes) {
  if (strcmp(label, "no-label") != 0) // What kokkos_malloc passes if it is given none.
    gpu_memprof_label(start, label);
  PASS_ON(kokkosp_allocate_data, space, label, start, bytes);
}

void kokkosp_push_profile_region(const char *name) {
  gpu_memprof_range_push(name);
  PASS_ON(kokkosp_push_profile_region, name);
}

void kokkosp_pop_profile_region(void) {
  PASS_ON(kokkosp_pop_profile_region, );
  gpu_memprof_range_pop();
}

#define KERNEL(pattern)                                                                            \
  void kokkosp_begin_##pattern(const char *name, uint32_t device, uint64_t *id) {                  \
    gpu_memprof_range_push(name);                                                                  \
    PASS_ON(kokkosp_begin_##pattern, name, device, id);                                            \
  }                                                                                                \
  void kokkosp_end_##pattern(uint64_t id) {                                                        \
    PASS_ON(kokkosp_end_##pattern, id);                                                            \
    gpu_memprof_range_pop();                                                                       \
  }

KERNEL(parallel_for)
KERNEL(parallel_reduce)
KERNEL(parallel_scan)

// Kokkos waits for the device around each kernel, unless its tool says that there is no need.
void kokkosp_request_tool_settings(uint32_t count, struct tool_settings *settings) {
  if (!other_tool)
    settings->requires_global_fencing = false;
  PASS_ON(kokkosp_request_tool_settings, count, settings);
}

// For each of the rest, dlsym gives Kokkos the other tool's function, or NULL.
#define LEFT_TO_OTHER(name)                                                                        \
  __attribute__((used)) static void *find_##name(void) {                                           \
    return other_function("kokkosp_" #name);                                                       \
  }                                                                                                \
  void kokkosp_##name(void) __attribute__((ifunc("find_" #name)));

LEFT_TO_OTHER(init_library)
LEFT_TO_OTHER(finalize_library)
LEFT_TO_OTHER(parse_args)
LEFT_TO_OTHER(print_help)
LEFT_TO_OTHER(deallocate_data)
LEFT_TO_OTHER(begin_deep_copy)
LEFT_TO_OTHER(end_deep_copy)
LEFT_TO_OTHER(begin_fence)
LEFT_TO_OTHER(end_fence)
LEFT_TO_OTHER(dual_view_sync)
LEFT_TO_OTHER(dual_view_modify)
LEFT_TO_OTHER(declare_metadata)
LEFT_TO_OTHER(create_profile_section)
LEFT_TO_OTHER(start_profile_section)
LEFT_TO_OTHER(stop_profile_section)
LEFT_TO_OTHER(destroy_profile_section)
LEFT_TO_OTHER(profile_event)
LEFT_TO_OTHER(provide_tool_programming_interface)
LEFT_TO_OTHER(declare_input_type)
LEFT_TO_OTHER(declare_output_type)
LEFT_TO_OTHER(declare_optimization_goal)
LEFT_TO_OTHER(request_values)
LEFT_TO_OTHER(begin_context)
LEFT_TO_OTHER(end_context)
