// The launches and the registrations of code whose signatures HIP and CUDA share.
#pragma once

#include "gpu/adapters/wrappers.h"
#include "gpu/launch/timing.h"

struct launch_config {
  struct dim3 grid, group;
  size_t shared_bytes;
  void *stream;
};

struct libcuda_config {
  struct dim3 grid, group;
  unsigned shared_bytes;
  void *stream;
};

static inline void set_on_clones(int (*set)(const void *, int, int), struct api *api,
                                 const void *handle, int attribute, int value) {
  struct own_calls own = own_calls_begin(api, CURRENT_DEVICE);
  for (const struct kernel *kernel = kernel_find(handle); kernel; kernel = kernel->next_same_handle)
    for (int kind = 0; kind < CLONE_KINDS; kind++)
      if (kernel->clones[kind])
        set(kernel->clones[kind], attribute, value);
  own_calls_end(&own);
}

// The wrapper has the parameters `kernel` and `arguments`. `extra_list` is another, or NO_EXTRA.
#define LAUNCH_WRAPPER(name, description, extra_list, ...)                                         \
  INTERPOSE(                                                                                       \
      int, API_NOT_FOUND, name, struct launch,                                                     \
      {                                                                                            \
        state = description;                                                                       \
        state.kernel = kernel;                                                                     \
        state.arguments = arguments;                                                               \
        state.extra = extra_list;                                                                  \
        launch_begin(&state);                                                                      \
        TAKE_LAUNCH(extra_list);                                                                   \
      },                                                                                           \
      {                                                                                            \
        if (result && launch_falls_back(&state)) {                                                 \
          timing_end(&state, result);                                                              \
          TAKE_LAUNCH(extra_list);                                                                 \
          result = real(MAP(ARGUMENT, __VA_ARGS__));                                               \
        }                                                                                          \
        launch_end(&state, result);                                                                \
      },                                                                                           \
      __VA_ARGS__)
#define TAKE_LAUNCH(extra_list)                                                                    \
  (kernel = state.kernel, arguments = state.arguments, extra_list = state.extra,                   \
   timing_begin(&state))
#define NO_EXTRA state.extra

#define LAUNCH(name, stream_mapping, Bytes, ...)                                                   \
  LAUNCH_WRAPPER(name, launch_of(API, grid, group, shared_bytes, stream_mapping(stream)),          \
                 NO_EXTRA, (const void *, kernel), (struct dim3, grid), (struct dim3, group),      \
                 (void **, arguments), (Bytes, shared_bytes), (void *, stream), ##__VA_ARGS__)
#define LAUNCH_OF_CONFIG(config, stream_mapping)                                                   \
  launch_of(API, (config).grid, (config).group, (config).shared_bytes,                             \
            stream_mapping((config).stream))
#define LAUNCH_BY_CONFIG(name, stream_mapping)                                                     \
  LAUNCH_WRAPPER(name,                                                                             \
                 LAUNCH_OF_CONFIG(config ? *config : (struct launch_config){0}, stream_mapping),   \
                 NO_EXTRA, (const struct launch_config *, config), (const void *, kernel),         \
                 (void **, arguments))

#define GRID ((struct dim3){grid_x, grid_y, grid_z})
#define GROUP ((struct dim3){group_x, group_y, group_z})
#define KERNEL_AND_SIZES                                                                           \
  (const void *, kernel), (unsigned, grid_x), (unsigned, grid_y), (unsigned, grid_z),              \
      (unsigned, group_x), (unsigned, group_y), (unsigned, group_z)

#define SET_KERNEL_ATTRIBUTE(name)                                                                 \
  AFTER(name, set_on_clones(real, API, kernel, attribute, value), (const void *, kernel),          \
        (int, attribute), (int, value))

// What the compiler's constructors and destructors call.

#define REGISTER_CODE(name) INTERPOSE(void *, NULL, name, int, , , (void *, image))
#define REGISTER_KERNEL(name)                                                                      \
  INTERPOSE_VOID(name, kernel_add(code, handle, kernel_name, false), (void *, code),               \
                 (const void *, handle), (char *, symbol), (const char *, kernel_name),            \
                 (int, thread_limit), (void *, thread), (void *, block), (void *, group),          \
                 (void *, grid), (int *, wave_size))
#define REGISTER_VARIABLE(name)                                                                    \
  INTERPOSE_VOID(name, kernels_add_variable(code, shadow, variable_name), (void *, code),          \
                 (void *, shadow), (char *, symbol), (const char *, variable_name),                \
                 (int, is_extern), (size_t, bytes), (int, is_constant), (int, is_global))
#define UNREGISTER(name) INTERPOSE_VOID(name, kernels_remove(code), (void *, code))
