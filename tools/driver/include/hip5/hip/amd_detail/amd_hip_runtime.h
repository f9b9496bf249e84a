// In HIP 5.2 threadIdx.x is an object that converts to a number, so printf, templates and ?: refuse
// it. This makes it the number that it is in CUDA and in later HIP.
#if !defined(__HIP__) || defined(GPU_MEMPROF_HIP5_COORDINATES)
#include_next <hip/amd_detail/amd_hip_runtime.h>
#else
#define GPU_MEMPROF_HIP5_COORDINATES

#include <hip/hip_version.h>

#if HIP_VERSION_MINOR > 2
#include_next <hip/amd_detail/amd_hip_runtime.h>
#else

#include <hip/hip_runtime_api.h>

#define blockDim __hip5_blockDim
#define blockIdx __hip5_blockIdx
#define gridDim __hip5_gridDim
#define threadIdx __hip5_threadIdx
#include_next <hip/amd_detail/amd_hip_runtime.h>
#undef blockDim
#undef blockIdx
#undef gridDim
#undef threadIdx

#define __HIP5_AXIS(name, value)                                                                   \
  __declspec(property(get = __get_##name)) unsigned name;                                          \
  __device__ static __forceinline__ unsigned __get_##name() {                                      \
    return value;                                                                                  \
  }

// Not a template: clang crashes on a property in one.
#define __HIP5_COORDINATES(name, query)                                                            \
  struct __hip5_##name##_t {                                                                       \
    __HIP5_AXIS(x, query(0))                                                                       \
    __HIP5_AXIS(y, query(1))                                                                       \
    __HIP5_AXIS(z, query(2))                                                                       \
    __device__ operator dim3() const { return dim3(x, y, z); }                                     \
  };                                                                                               \
  static constexpr __hip5_##name##_t name = {}

__HIP5_COORDINATES(blockDim, __ockl_get_local_size);
__HIP5_COORDINATES(blockIdx, __ockl_get_group_id);
__HIP5_COORDINATES(gridDim, __ockl_get_num_groups);
__HIP5_COORDINATES(threadIdx, __ockl_get_local_id);

#endif
#endif
