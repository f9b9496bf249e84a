// A HIP source and a CUDA source compile for sm_90, and link together against CUDA's runtime.
// REQUIRES: cuda-toolkit, full-suite
// RUN: gpu-memprof-clang++ -fgpu-memprof -fgpu-memprof-device=nvidia -Werror -O1 -c %s -o %t.hip.o
// RUN: gpu-memprof-clang++ -fgpu-memprof --offload-arch=sm_90 -Werror -O1 -x cuda -DPLAIN_CUDA -c %s -o %t.cu.o
// RUN: gpu-memprof-clang++ -fgpu-memprof %t.hip.o %t.cu.o -lcudart_static -o %t
// RUN: llvm-readelf -d -S --dyn-syms %t | FileCheck %s
// CHECK: .nv_fatbin
// CHECK: libgpu-memprof.so
// CHECK: libcudart.so
// CHECK-DAG: UND cudaMallocManaged
// CHECK-DAG: UND cudaHostAlloc
#ifdef PLAIN_CUDA

__global__ void clear(int *values) {
  values[threadIdx.x] = 0;
}

int *make_zeros() {
  int *values;
  cudaMallocManaged(&values, 32 * sizeof(int));
  clear<<<1, 32>>>(values);
  return values;
}

#else

#include <hip/hip_runtime.h>

int *make_zeros();

template <typename T, int step> __global__ void shift(const T *in, T *out) {
  out[hipThreadIdx_x] = __shfl_down(in[__lane_id()], step) + __popcll(__ballot(__any(step)));
}

int main() {
  hipDeviceProp_t properties;
  int *in = make_zeros(), *out;
  hipGetDeviceProperties(&properties, 0);
  hipHostMalloc(&out, 32 * sizeof(int));
  hipMemAdvise(in, 32 * sizeof(int), hipMemAdviseSetReadMostly, 0);
  hipMemPrefetchAsync(in, 32 * sizeof(int), 0);
  hipLaunchKernelGGL(HIP_KERNEL_NAME(shift<int, 1>), dim3(1), dim3(32), 0, nullptr, in, out);
  return hipDeviceSynchronize() != hipSuccess || !*properties.gcnArchName || *out != 32;
}

#endif
