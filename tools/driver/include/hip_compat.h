// What HIP's headers expect of the compiler of their time, and clang 19 and later no longer give.
// The driver includes this before every HIP source.
#ifndef GPU_MEMPROF_HIP_COMPAT_H
#define GPU_MEMPROF_HIP_COMPAT_H
#ifdef __HIP__
#pragma clang system_header

// The driver knows the wave size of one architecture; a build may have several.
#undef __AMDGCN_WAVEFRONT_SIZE
#if defined(__GFX8__) || defined(__GFX9__)
#define __AMDGCN_WAVEFRONT_SIZE 64
#elif defined(__HIP_DEVICE_COMPILE__) && !defined(__HIP_COMPAT_WAVE64)
#define __AMDGCN_WAVEFRONT_SIZE 32
#elif defined(__HIP_COMPAT_WAVE_SIZE)
#define __AMDGCN_WAVEFRONT_SIZE __HIP_COMPAT_WAVE_SIZE
#else
#define __AMDGCN_WAVEFRONT_SIZE 64
#endif

#undef __AMDGCN_WAVEFRONT_SIZE__
#define __AMDGCN_WAVEFRONT_SIZE__ __AMDGCN_WAVEFRONT_SIZE

// Older device libraries read this, and later clangs no longer link the file that defines it.
#if defined(__HIP_DEVICE_COMPILE__) && __clang_major__ > 19
extern "C" __attribute__((weak, used, visibility("protected"), constant))
const bool __oclc_daz_opt = false;
#endif

#include <hip/hip_version.h>

#if HIP_VERSION_MAJOR == 5
#include <hip/hip_common.h>
#include <stdint.h>

#include <hip/amd_detail/device_library_decls.h>

#define __HIP5_FENCE(order, scope)                                                                 \
  ((scope) == __memory_scope_work_group        ? __builtin_amdgcn_fence(order, "workgroup")        \
   : (scope) == __memory_scope_device          ? __builtin_amdgcn_fence(order, "agent")            \
   : (scope) == __memory_scope_all_svm_devices ? __builtin_amdgcn_fence(order, "")                 \
                                               : __builtin_amdgcn_fence(order, "wavefront"))

// A macro, because the device libraries define the function with an intrinsic that is gone.
#define __atomic_work_item_fence(flags, order, scope)                                              \
  ((order) == __memory_order_acquire   ? __HIP5_FENCE(__ATOMIC_ACQUIRE, scope)                     \
   : (order) == __memory_order_release ? __HIP5_FENCE(__ATOMIC_RELEASE, scope)                     \
                                       : __HIP5_FENCE(__ATOMIC_SEQ_CST, scope))

#define __llvm_amdgcn_rcp_f16(x) ((_Float16)(1.0f / (float)(x)))
#define __llvm_amdgcn_rcp_2f16(x) __hip5_reciprocal(x)
typedef _Float16 __hip5_half2 __attribute__((ext_vector_type(2)));
__host__ __device__ inline __hip5_half2 __hip5_reciprocal(__hip5_half2 pair) {
  return __hip5_half2{__llvm_amdgcn_rcp_f16(pair.x), __llvm_amdgcn_rcp_f16(pair.y)};
}

// atomicInc and atomicDec declare an intrinsic that is gone, and then call it. The last argument
// tells the two apart: `bool` in the declaration, `false` in the call.
#define __builtin_amdgcn_atomic_inc(p, limit, order, scope, last) __HIP5_WRAP_##last(inc, p, limit)
#define __builtin_amdgcn_atomic_dec(p, limit, order, scope, last) __HIP5_WRAP_##last(dec, p, limit)
#define __HIP5_WRAP_bool(step, p, limit) __hip5_unused_##step(p, limit)
#define __HIP5_WRAP_false(step, p, limit)                                                          \
  __builtin_amdgcn_atomic_##step##32(p, limit, __ATOMIC_RELAXED, "agent")
#endif

#endif
#endif
