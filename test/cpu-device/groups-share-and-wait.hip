// Shared memory belongs to one group, barriers hold, and groups can wait for each other, whether
// they have a compute unit each or one among them. 1 + 2 + ... + n is n (n + 1) / 2.
// RUN: %hip_cpu -O2 %s -o %t
// RUN: env GPU_MEMPROF_CPU_UNITS=1 %t
// RUN: env GPU_MEMPROF_CPU_UNITS=5 %t
#include "Inputs/expect.h"

#include <hip/hip_cooperative_groups.h>

__global__ void reverse(int *out) {
  __shared__ int fixed[1024];
  extern __shared__ int sized[];
  unsigned i = threadIdx.x, mirror = blockDim.x - 1 - i;
  fixed[i] = blockIdx.x;
  sized[i] = i;
  __syncthreads();
  out[blockIdx.x * blockDim.x + i] = fixed[mirror] * 10000 + sized[mirror];
}

__global__ void positions(int *out) {
  int group = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  int item = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out[group * blockDim.x * blockDim.y * blockDim.z + item] += 1 + __lane_id();
}

__global__ void tallies(int *out) {
  if (threadIdx.x >= 200)
    return;
  out[0] = __syncthreads_count(threadIdx.x % 4 == 0);
  out[1] = __syncthreads_and(threadIdx.x < 200) * 10 + __syncthreads_and(threadIdx.x != 77);
  out[2] = __syncthreads_or(threadIdx.x == 77) * 10 + __syncthreads_or(threadIdx.x == 200);
}

struct totals {
  unsigned long long sum;
  double real;
  int most;
  unsigned wrapped, lock, guarded;
};

__global__ void atomics(totals *all) {
  __shared__ unsigned in_group;
  int n = blockIdx.x * blockDim.x + threadIdx.x + 1;
  if (threadIdx.x == 0)
    in_group = 0;
  __syncthreads();
  atomicAdd(&in_group, n);
  atomicAdd(&all->real, 0.5);
  atomicMax(&all->most, n);
  atomicInc(&all->wrapped, 999);
  __syncthreads();
  if (threadIdx.x)
    return;
  atomicAdd(&all->sum, in_group);
  while (atomicCAS(&all->lock, 0, 1)) {
  }
  __threadfence();
  ++all->guarded;
  __threadfence();
  atomicExch(&all->lock, 0);
}

// The first wave polls for the last, and then every group polls for all the others.
__global__ void polling(int *arrived, int *seen) {
  __shared__ volatile int flag;
  flag = 0;
  __syncthreads();
  if (threadIdx.x == blockDim.x - 1)
    flag = 1;
  if (threadIdx.x == 0) {
    while (!flag) {
    }
    atomicAdd(arrived, 1);
    while (atomicAdd(arrived, 0) < (int)gridDim.x) {
    }
    seen[blockIdx.x] = *arrived;
  }
}

__global__ void rotate(int *values) {
  cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  unsigned i = grid.thread_rank();
  values[i] = i;
  for (int round = 0; round < 3; ++round) {
    grid.sync();
    int next = values[(i + blockDim.x) % grid.size()];
    grid.sync();
    values[i] = next;
  }
}

int main() {
  int *out = zeros<int>(8 * 1024);
  positions<<<dim3(2, 3, 4), dim3(5, 6, 7)>>>(out);
  finish();
  for (int i = 0; i < 24 * 210; ++i)
    EXPECT(out[i] == 1 + i % 210 % 64);

  reverse<<<8, 1024, 4096>>>(out);
  finish();
  for (int i = 0; i < 8 * 1024; ++i)
    EXPECT(out[i] == i / 1024 * 10000 + 1023 - i % 1024);

  tallies<<<1, 256>>>(out);
  finish();
  EXPECT(out[0] == 50 && out[1] == 10 && out[2] == 10);

  totals *all = zeros<totals>(1);
  atomics<<<100, 256>>>(all);
  finish();
  EXPECT(all->sum == 25600ull * 25601 / 2 && all->real == 12800 && all->most == 25600);
  EXPECT(all->wrapped == 600 && all->guarded == 100);

  polling<<<12, 128>>>(zeros<int>(1), out);
  finish();
  for (int group = 0; group < 12; ++group)
    EXPECT(out[group] == 12);

  // 2,048 work-items fit a compute unit: 16 groups of 128.
  int fitting, units;
  void *arguments[] = {&out};
  OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&fitting, rotate, 128, 0));
  OK(hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, 0));
  EXPECT(fitting == 16);
  OK(hipLaunchCooperativeKernel(rotate, 16, 128, arguments, 0, nullptr));
  finish();
  for (int i = 0; i < 2048; ++i)
    EXPECT(out[i] == (i + 3 * 128) % 2048);
  FAILS(hipLaunchCooperativeKernel(rotate, 16 * units + 1, 128, arguments, 0, nullptr),
        hipErrorCooperativeLaunchTooLarge);
}
