// The launches of HIP 5, 6 and 7, and the calls that register and load kernels.
#include "gpu/adapters/launch_wrappers.h"

#include "base/array.h"

#include <string.h>

#define API_VERSIONS hip_versions

// hipExtModuleLaunchKernel takes its grid in work-items.
static struct launch launch_of_items(struct api *api, struct dim3 items, struct dim3 group,
                                     uint64_t shared_bytes, void *stream) {
  struct launch launch = launch_of(api, items, group, shared_bytes, stream);
  launch.dispatch.grid[0] = items.x;
  launch.dispatch.grid[1] = items.y;
  launch.dispatch.grid[2] = items.z;
  return launch;
}

struct device_launch {
  const void *kernel;
  struct dim3 grid, group;
  void **arguments;
  size_t shared_bytes;
  void *stream;
};
struct module_launch_config {
  struct dim3 grid, group;
  unsigned shared_bytes;
  void *stream;
};
struct module_device_launch {
  const void *kernel;
  struct dim3 grid, group;
  unsigned shared_bytes;
  void *stream;
  void **arguments;
};

// The old way to launch gives the shape and each argument in a call of its own.
static THREAD_LOCAL struct {
  struct launch_config config;
  struct array packed;
  void *extra[5];
} configured;

static void configure(struct launch_config config) {
  configured.config = config;
  array_release(&configured.packed);
}

static void set_up_argument(const void *value, size_t bytes, size_t offset) {
  struct array *packed = &configured.packed;
  if (offset + bytes <= packed->count || array_grow(packed, 1, offset + bytes - packed->count))
    memcpy((char *)packed->items + offset, value, bytes);
}

static const void *begin_configured(struct api *api, struct launch *launch, const void *kernel) {
  struct launch_config config = configured.config;
  *launch = launch_of(api, config.grid, config.group, config.shared_bytes, config.stream);
  arguments_name_buffer(configured.extra, configured.packed.items, &configured.packed.count);
  launch->kernel = kernel;
  launch->extra = configured.extra;
  launch_begin(launch);
  const struct clone_arguments *clone = launch->clone_arguments;
  if (launch->kernel != kernel) {
    int (*set_up)(const void *, size_t, size_t) = api_find(api, "SetupArgument");
    if (!set_up ||
        set_up(&clone->slot, sizeof clone->slot, clone->packed_bytes - sizeof clone->slot))
      launch_abandon(launch);
  }
  timing_begin(launch);
  return launch->kernel;
}

// clang-format off
LAUNCH(hipLaunchKernel, SHARED, size_t)
LAUNCH(hipLaunchKernel_spt, PER_THREAD, size_t)
LAUNCH(hipLaunchCooperativeKernel, SHARED, unsigned)
LAUNCH(hipLaunchCooperativeKernel_spt, PER_THREAD, unsigned)
LAUNCH(hipExtLaunchKernel, SHARED, size_t, (void *, start), (void *, stop), (int, flags))
LAUNCH_BY_CONFIG(hipLaunchKernelExC, SHARED)
SET_KERNEL_ATTRIBUTE(hipFuncSetAttribute)

REGISTER_CODE(__hipRegisterFatBinary)
REGISTER_KERNEL(__hipRegisterFunction)
REGISTER_VARIABLE(__hipRegisterVar)
UNREGISTER(__hipUnregisterFatBinary)
BEFORE(hipModuleUnload, kernels_remove(module), (void *, module))
AFTER(hipModuleGetFunction, kernel_add_from_module(API, real, module, *out, name), (void **, out),
      (void *, module), (const char *, name))
AFTER(hipGetFuncBySymbol, kernel_add_alias(API, real, *out, kernel), (void **, out), (const void *, kernel))

#define LAUNCH_FROM_MODULE(name, extra_list, ...) \
  LAUNCH_WRAPPER(name, launch_of(API, GRID, GROUP, shared_bytes, stream), extra_list, \
               KERNEL_AND_SIZES, (unsigned, shared_bytes), (void *, stream), (void **, arguments), \
               ##__VA_ARGS__)
#define LAUNCH_ITEMS(name, ...) \
  LAUNCH_WRAPPER(name, launch_of_items(API, GRID, GROUP, shared_bytes, stream), extra, \
               KERNEL_AND_SIZES, (size_t, shared_bytes), (void *, stream), (void **, arguments), \
               (void **, extra), (void *, start), (void *, stop), ##__VA_ARGS__)
#define LAUNCH_ON_DEVICES(name, Launch) \
  AFTER(name, for (int i = 0; i < count; i++) \
          launch_unmeasured(LAUNCH_OF_CONFIG(list[i], SHARED), list[i].kernel, #name), \
        (const struct Launch *, list), (int, count), (unsigned, flags))
LAUNCH_FROM_MODULE(hipModuleLaunchKernel, extra, (void **, extra))
LAUNCH_FROM_MODULE(hipModuleLaunchCooperativeKernel, NO_EXTRA)
LAUNCH_ITEMS(hipExtModuleLaunchKernel, (unsigned, flags))
LAUNCH_ITEMS(hipHccModuleLaunchKernel)
// In HIP 5 those two have C++ linkage.
LAUNCH_ITEMS(_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j,
             (unsigned, flags))
LAUNCH_ITEMS(_Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_)
LAUNCH_WRAPPER(hipDrvLaunchKernelEx,
             LAUNCH_OF_CONFIG(config ? *config : (struct module_launch_config){0}, SHARED), extra,
             (const struct module_launch_config *, config), (const void *, kernel),
             (void **, arguments), (void **, extra))
LAUNCH_ON_DEVICES(hipLaunchCooperativeKernelMultiDevice, device_launch)
LAUNCH_ON_DEVICES(hipExtLaunchMultiKernelMultiDevice, device_launch)
LAUNCH_ON_DEVICES(hipModuleLaunchCooperativeKernelMultiDevice, module_device_launch)
AFTER(hipConfigureCall, configure((struct launch_config){grid, group, shared_bytes, stream}),
      (struct dim3, grid), (struct dim3, group), (size_t, shared_bytes), (void *, stream))
AFTER(hipSetupArgument, set_up_argument(value, bytes, offset), (const void *, value),
      (size_t, bytes), (size_t, offset))
INTERPOSE(int, API_NOT_FOUND, hipLaunchByPtr, struct launch,
          kernel = begin_configured(API, &state, kernel),
          (launch_end(&state, result), array_release(&configured.packed)), (const void *, kernel))
// clang-format on
