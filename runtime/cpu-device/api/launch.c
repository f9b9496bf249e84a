// The HIP calls that launch kernels, and those that ask how many groups fit.
#include "api/launch.h"
#include "api/module.h"
#include "api/stream.h"
#include "architecture.h"
#include "execute/crash.h"
#include "queue/timing.h"
#include "settings.h"

struct launch_shape {
  dim3 groups, group_size;
  size_t shared_bytes;
  hipStream_t stream;
};

// A launch's arguments may themselves launch kernels.
enum { MAX_NESTED_LAUNCHES = 16 };
static _Thread_local struct launch_shape configured[MAX_NESTED_LAUNCHES];
static _Thread_local size_t configured_count;

static int groups_per_unit(struct function function, uint64_t group_size, uint64_t dynamic_bytes) {
  uint64_t shared_bytes = function.kernel->shared_bytes + smaller(dynamic_bytes, UINT32_MAX);
  if (group_size > function.kernel->max_group_size)
    return 0;
  uint64_t most = MAX_ITEMS_PER_UNIT / round_up(group_size, function.module->wave_size);
  return smaller(smaller(most, MAX_GROUPS_PER_UNIT),
                 shared_bytes ? shared_bytes_of_unit(function.module) / shared_bytes : most);
}

static bool fits_axis(const struct launch *launch, int axis) {
  uint32_t groups = launch->groups[axis], size = launch->group_size[axis];
  if (!groups || !size)
    return false;
  if (compute_capability(launch->module))
    return groups <= (uint32_t)cuda_max_groups[axis] && size <= (uint32_t)cuda_max_group_size[axis];
  return (uint64_t)groups * size <= UINT32_MAX && size <= MAX_GROUP_SIZE;
}

static hipError_t check_launch(const struct launch *launch, size_t shared_bytes) {
  for (int axis = 0; axis < 3; ++axis)
    REQUIRE(fits_axis(launch, axis), hipErrorInvalidConfiguration);
  uint64_t group_size = volume(launch->group_size),
           plane = (uint64_t)launch->groups[0] * launch->groups[1];
  REQUIRE(group_size <= MAX_GROUP_SIZE && plane <= INT64_MAX / launch->groups[2],
          hipErrorInvalidConfiguration);
  REQUIRE(group_size <= launch->kernel->max_group_size,
          compute_capability(launch->module) ? hipErrorInvalidValue : hipErrorLaunchFailure);
  uint64_t fitting =
      groups_per_unit((struct function){launch->module, launch->kernel}, group_size, shared_bytes);
  REQUIRE(fitting, hipErrorInvalidValue);
  REQUIRE(!launch->cooperative || volume(launch->groups) <= fitting * settings()->units,
          hipErrorCooperativeLaunchTooLarge);
  return hipSuccess;
}

// `extra` gives the arguments as one buffer, already laid out.
static hipError_t pack_arguments(char *packed, const struct cpu_kernel *kernel, void **values,
                                 void **extra) {
  REQUIRE(!(values && extra), hipErrorInvalidValue);
  if (extra) {
    REQUIRE(extra[0] == HIP_LAUNCH_PARAM_BUFFER_POINTER &&
                extra[2] == HIP_LAUNCH_PARAM_BUFFER_SIZE && extra[4] == HIP_LAUNCH_PARAM_END,
            hipErrorInvalidValue);
    copy_bytes(packed, extra[1], smaller(*(size_t *)extra[3], kernel->argument_bytes));
    return hipSuccess;
  }
  REQUIRE(values || !kernel->argument_count, hipErrorInvalidValue);
  for (uint64_t i = 0; i < kernel->argument_count; ++i)
    copy_bytes(packed + kernel->arguments[i].offset, values[i], kernel->arguments[i].bytes);
  return hipSuccess;
}

static hipError_t prepare(struct action *action, struct function function,
                          const hipKernelNodeParams *request, bool cooperative) {
  dim3 groups = request->gridDim, size = request->blockDim;
  struct launch launch = {.module = function.module,
                          .kernel = function.kernel,
                          .groups = {groups.x, groups.y, groups.z},
                          .group_size = {size.x, size.y, size.z},
                          .cooperative = cooperative};
  TRY(check_launch(&launch, request->sharedMemBytes));
  size_t bytes = function.kernel->argument_bytes;
  char *packed = own_alloc(bytes);
  hipError_t status =
      pack_arguments(packed, function.kernel, request->kernelParams, request->extra);
  if (status != hipSuccess) {
    own_free(packed, bytes);
    return status;
  }
  watch_for_crashes();
  *action = (struct action){ACTION_KERNEL, .launch = launch, .data = packed, .data_bytes = bytes};
  return hipSuccess;
}

hipError_t prepare_kernel(struct action *action, const hipKernelNodeParams *request) {
  struct function function;
  REQUIRE(request->func, hipErrorInvalidValue);
  TRY(find_any_function(&function, request->func, current_device()));
  return prepare(action, function, request, false);
}

static hipGraphNodeParams describe(const void *function, struct launch_shape shape, void **values,
                                   void **extra) {
  return (hipGraphNodeParams){hipGraphNodeTypeKernel,
                              .kernel = {.func = (void *)function,
                                         .gridDim = shape.groups,
                                         .blockDim = shape.group_size,
                                         .sharedMemBytes = smaller(shape.shared_bytes, UINT32_MAX),
                                         .kernelParams = values,
                                         .extra = extra}};
}

static hipError_t launch_function(hipFunction_t function, struct launch_shape shape, void **values,
                                  void **extra, bool cooperative) {
  volatile uint64_t *times = take_launch_times();
  REQUIRE(function, hipErrorInvalidHandle);
  hipGraphNodeParams request = describe(function, shape, values, extra);
  struct action action;
  TRY(prepare(&action, *(struct function *)function, &request.kernel, cooperative));
  action.times = times;
  return submit(shape.stream, &action, &request);
}

static hipError_t launch_handle(const void *handle, struct launch_shape shape, void **values,
                                bool cooperative) {
  volatile uint64_t *times = take_launch_times();
  struct function function;
  TRY(require_stream(shape.stream));
  TRY(find_function(&function, handle, hipGetStreamDeviceId(shape.stream)));
  hipGraphNodeParams request = describe(handle, shape, values, NULL);
  struct action action;
  TRY(prepare(&action, function, &request.kernel, cooperative));
  action.times = times;
  return submit(shape.stream, &action, &request);
}

// For a launch call that fails before it has looked at its kernel.
static hipError_t refuse_launch(hipError_t error) {
  take_launch_times();
  return noted(error);
}

HIP_API __hipPushCallConfiguration(dim3 groups, dim3 group_size, size_t shared_bytes,
                                   hipStream_t stream) {
  REQUIRE(configured_count < MAX_NESTED_LAUNCHES, hipErrorLaunchOutOfResources);
  configured[configured_count++] = (struct launch_shape){groups, group_size, shared_bytes, stream};
  return hipSuccess;
}

HIP_API __hipPopCallConfiguration(dim3 *groups, dim3 *group_size, size_t *shared_bytes,
                                  hipStream_t *stream) {
  REQUIRE(configured_count, hipErrorMissingConfiguration);
  const struct launch_shape *shape = &configured[--configured_count];
  *groups = shape->groups;
  *group_size = shape->group_size;
  *shared_bytes = shape->shared_bytes;
  *stream = shape->stream;
  return hipSuccess;
}

HIP_API hipLaunchKernel(const void *handle, dim3 groups, dim3 group_size, void **values,
                        size_t shared_bytes, hipStream_t stream) {
  return launch_handle(handle, (struct launch_shape){groups, group_size, shared_bytes, stream},
                       values, false);
}

HIP_API hipLaunchCooperativeKernel(const void *handle, dim3 groups, dim3 group_size, void **values,
                                   unsigned shared_bytes, hipStream_t stream) {
  return launch_handle(handle, (struct launch_shape){groups, group_size, shared_bytes, stream},
                       values, true);
}

// The other attributes are hints.
HIP_API hipLaunchKernelExC(const hipLaunchConfig_t *config, const void *handle, void **values) {
  if (!config || (!config->attrs && config->numAttrs))
    return refuse_launch(hipErrorInvalidValue);
  bool cooperative = false;
  for (unsigned i = 0; i < config->numAttrs; ++i)
    if (config->attrs[i].id == hipLaunchAttributeCooperative)
      cooperative = config->attrs[i].val;
  struct launch_shape shape = {config->gridDim, config->blockDim, config->dynamicSmemBytes,
                               config->stream};
  return launch_handle(handle, shape, values, cooperative);
}

HIP_API hipExtLaunchKernel(const void *handle, dim3 groups, dim3 group_size, void **values,
                           size_t shared_bytes, hipStream_t stream, hipEvent_t start,
                           hipEvent_t stop, UNUSED int flags) {
  hipError_t status = start ? hipEventRecord(start, stream) : hipSuccess;
  if (status != hipSuccess)
    return refuse_launch(status);
  TRY(hipLaunchKernel(handle, groups, group_size, values, shared_bytes, stream));
  return stop ? hipEventRecord(stop, stream) : hipSuccess;
}

HIP_API hipModuleLaunchKernel(hipFunction_t function, unsigned groups_x, unsigned groups_y,
                              unsigned groups_z, unsigned size_x, unsigned size_y, unsigned size_z,
                              unsigned shared_bytes, hipStream_t stream, void **values,
                              void **extra) {
  struct launch_shape shape = {
      {groups_x, groups_y, groups_z}, {size_x, size_y, size_z}, shared_bytes, stream};
  return launch_function(function, shape, values, extra, false);
}

HIP_API hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned groups_x,
                                         unsigned groups_y, unsigned groups_z, unsigned size_x,
                                         unsigned size_y, unsigned size_z, unsigned shared_bytes,
                                         hipStream_t stream, void **values) {
  struct launch_shape shape = {
      {groups_x, groups_y, groups_z}, {size_x, size_y, size_z}, shared_bytes, stream};
  return launch_function(function, shape, values, NULL, true);
}

static hipFuncAttributes attributes_of(struct function function) {
  const struct cpu_kernel *kernel = function.kernel;
  return (hipFuncAttributes){.localSizeBytes = kernel->private_bytes,
                             .maxDynamicSharedSizeBytes =
                                 shared_bytes_of_unit(function.module) - kernel->shared_bytes,
                             .maxThreadsPerBlock = kernel->max_group_size,
                             .sharedSizeBytes = kernel->shared_bytes};
}

HIP_API hipFuncGetAttributes(hipFuncAttributes *attributes, const void *handle) {
  struct function function;
  TRY(find_function(&function, handle, current_device()));
  return ANSWER(attributes, attributes_of(function));
}

HIP_API hipFuncGetAttribute(int *value, int attribute, hipFunction_t function) {
  REQUIRE(function, hipErrorInvalidHandle);
  REQUIRE((unsigned)attribute < HIP_FUNC_ATTRIBUTE_MAX, hipErrorInvalidValue);
  hipFuncAttributes all = attributes_of(*(struct function *)function);
  const int values[HIP_FUNC_ATTRIBUTE_MAX] = {
      [HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = all.maxThreadsPerBlock,
      [HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = all.sharedSizeBytes,
      [HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES] = all.localSizeBytes,
      [HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = all.maxDynamicSharedSizeBytes};
  return ANSWER(value, values[attribute]);
}

// These three are hints that AMD's GPUs have no use for either.
HIP_API hipFuncSetAttribute(const void *handle, UNUSED int attribute, UNUSED int value) {
  return hipFuncGetAttributes(&(hipFuncAttributes){0}, handle);
}

HIP_API hipFuncSetCacheConfig(const void *handle, UNUSED int choice) {
  return hipFuncGetAttributes(&(hipFuncAttributes){0}, handle);
}

HIP_API hipFuncSetSharedMemConfig(const void *handle, UNUSED int choice) {
  return hipFuncGetAttributes(&(hipFuncAttributes){0}, handle);
}

EXPORT const char *hipKernelNameRef(hipFunction_t function) {
  return function ? ((struct function *)function)->kernel->name : NULL;
}

EXPORT const char *hipKernelNameRefByPtr(const void *handle, UNUSED hipStream_t stream) {
  struct function function;
  return find_function(&function, handle, current_device()) == hipSuccess ? function.kernel->name
                                                                          : NULL;
}

HIP_API hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *groups, hipFunction_t function,
                                                           int group_size, size_t shared_bytes) {
  REQUIRE(function && group_size > 0, hipErrorInvalidValue);
  return ANSWER(groups, groups_per_unit(*(struct function *)function, group_size, shared_bytes));
}

HIP_API hipOccupancyMaxActiveBlocksPerMultiprocessor(int *groups, const void *handle,
                                                     int group_size, size_t shared_bytes) {
  struct function function;
  TRY(find_function(&function, handle, current_device()));
  return hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(groups, (hipFunction_t)&function,
                                                            group_size, shared_bytes);
}

HIP_API hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *groups, const void *handle,
                                                              int group_size, size_t shared_bytes,
                                                              UNUSED unsigned flags) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessor(groups, handle, group_size, shared_bytes);
}

HIP_API hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *groups,
                                                                    hipFunction_t function,
                                                                    int group_size,
                                                                    size_t shared_bytes,
                                                                    UNUSED unsigned flags) {
  return hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(groups, function, group_size,
                                                            shared_bytes);
}

HIP_API hipModuleOccupancyMaxPotentialBlockSize(int *groups, int *group_size, hipFunction_t handle,
                                                size_t shared_bytes, int limit) {
  REQUIRE(groups && group_size && handle, hipErrorInvalidValue);
  struct function function = *(struct function *)handle;
  *group_size = smaller(function.kernel->max_group_size, limit > 0 ? limit : MAX_GROUP_SIZE);
  *groups = groups_per_unit(function, *group_size, shared_bytes) * settings()->units;
  return hipSuccess;
}

HIP_API hipOccupancyMaxPotentialBlockSize(int *groups, int *group_size, const void *handle,
                                          size_t shared_bytes, int limit) {
  struct function function;
  TRY(find_function(&function, handle, current_device()));
  return hipModuleOccupancyMaxPotentialBlockSize(groups, group_size, (hipFunction_t)&function,
                                                 shared_bytes, limit);
}
