// An --offload-arch chooses a real card: the object holds AMD code for each one named, and a link
// with no such flag follows the object to AMD's runtime. powf needs the device libraries.
// RUN: gpu-memprof-clang++ -fgpu-memprof -O2 --offload-arch=gfx90a,gfx1030 -c %s -o %t.o
// RUN: llvm-objcopy --dump-section .hip_fatbin=%t.bundle %t.o %t.copy
// RUN: clang-offload-bundler --unbundle --type=o --input=%t.bundle --output=%t.gfx90a --output=%t.gfx1030 \
// RUN:   --targets=hipv4-amdgcn-amd-amdhsa--gfx90a,hipv4-amdgcn-amd-amdhsa--gfx1030
// RUN: llvm-readelf -h --dyn-syms %t.gfx90a | FileCheck %s -DARCH=gfx90a
// RUN: llvm-readelf -h --dyn-syms %t.gfx1030 | FileCheck %s -DARCH=gfx1030
// CHECK: Machine: EM_AMDGPU
// CHECK: Flags: {{.*}}[[ARCH]]
// CHECK: __gpu_memprof_plan
//
// RUN: gpu-memprof-clang++ -fgpu-memprof %t.o -o %t && llvm-readelf -d %t | FileCheck %s --check-prefix=LINK
// LINK: libgpu-memprof.so
// LINK: libamdhip64.so
//
// RUN: not gpu-memprof-clang++ -fgpu-memprof-device=cpu %t.o 2>&1 | FileCheck %s --check-prefix=MIXED
// MIXED: error: some objects are built for an AMD GPU; compile and link everything with the same
#include <hip/hip_runtime.h>

__global__ void cube(float *values) {
  float value = values[blockDim.x - 1 - threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = powf(value, 3.1f);
}

int main() {
  float *values;
  if (hipMalloc(&values, 64 * sizeof(float)) == hipSuccess)
    cube<<<1, 64>>>(values);
}
