// What the CPU device cannot run stops the build, with its name and place. Code that no kernel
// reaches does not.
// DEFINE: %{build} = %hip_cpu -g -O1 -nogpuinc --cuda-device-only -c %s -o %t.co
// RUN: %{build}
// RUN: not %{build} -DCALL=matrix 2>&1 | FileCheck %s --check-prefix=MATRIX
// RUN: not %{build} -DCALL=assembly 2>&1 | FileCheck %s --check-prefix=ASSEMBLY
// RUN: not %{build} -DCALL=texture 2>&1 | FileCheck %s --check-prefix=TEXTURE
#include "Inputs/builtins.h"

using four = float __attribute__((ext_vector_type(4)));
extern "C" __device__ four __ockl_image_load_1D(void *image, int x);

__device__ __attribute__((used)) four matrix(four sum) {
  return __builtin_amdgcn_mfma_f32_4x4x1f32(1, 2, sum, 0, 0, 0);
}

__device__ four assembly(four value) {
  asm volatile("s_sethalt 1");
  return value;
}

__device__ four texture(four) {
  return __ockl_image_load_1D(nullptr, 0);
}

__global__ void kernel(four *value) {
  asm volatile("s_waitcnt vmcnt(0)" ::: "memory");
#ifdef CALL
  // MATRIX: error: the CPU device cannot run 'llvm.amdgcn.mfma.f32.4x4x1f32' in 'kernel({{.*}})' at {{.*}}refuses-by-name.hip:[[@LINE+3]]; change that, or build for a GPU
  // ASSEMBLY: cannot run the inline assembly 's_sethalt 1' in 'kernel
  // TEXTURE: cannot run '__ockl_image_load_1D' in 'kernel
  *value = CALL(*value);
#endif
}
