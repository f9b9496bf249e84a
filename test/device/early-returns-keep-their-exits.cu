// On NVIDIA a shuffle waits for all lanes that have not exited, so a lane that returns must not wait
// for the others first. Each of the 3 kernels has 2 clones, or 1 in a detail build.
// REQUIRES: full-suite, cuda-toolkit, nvdisasm
// DEFINE: %{build} = gpu-memprof-clang++ -O2 --offload-arch=sm_90 --offload-device-only -c %s -o %t.cubin
// DEFINE: %{read} = nvdisasm -c %t.cubin | %python %S/Inputs/sass.py > %t.txt
// RUN: %{build} -fgpu-memprof && %{read} && FileCheck %s < %t.txt
// RUN: test $(grep -c 'may_deadlock=no' %t.txt) = 9
// RUN: %{build} -fgpu-memprof-detail && %{read} && FileCheck %s < %t.txt
// RUN: test $(grep -c 'may_deadlock=no' %t.txt) = 6
// CHECK-DAG: before_a_loop__gpu_memprof_lookup exits_at_once=yes
// CHECK-DAG: shuffles_in_a_loop__gpu_memprof_lookup exits_at_once=yes
#define KERNEL extern "C" __global__ void

KERNEL before_a_loop(float **rows, float *sums, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x >= width)
    return;
  float sum = 0;
  for (int y = 0; y < height; y++)
    sum += rows[y][x];
  sum += __shfl_down_sync(~0u, sum, 1);
  __syncthreads();
  sums[x] = sum;
}

KERNEL inside_a_loop(float **rows, float *sums, int height) {
  float sum = 0;
  for (int y = 0; y < height; y++) {
    float value = rows[y][threadIdx.x];
    if (value < 0)
      return;
    sum += value;
  }
  sums[threadIdx.x] = __shfl_down_sync(~0u, sum, 1);
}

KERNEL shuffles_in_a_loop(float **rows, float *firsts, int height) {
  for (int y = threadIdx.x; y < height; y += blockDim.x)
    firsts[y] = __shfl_down_sync(~0u, rows[y][0], 1);
}
