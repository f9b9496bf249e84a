// Cooperative groups, and libcu++'s atomics, barriers and asynchronous copies.
// REQUIRES: full-suite
// RUN: %cuda_cpu --offload-arch=sm_90 -O2 %s -o %t && env GPU_MEMPROF_CPU_UNITS=2 %t
#include "Inputs/cuda_test.h"

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/atomic>
#include <cuda/barrier>

namespace cg = cooperative_groups;

__global__ void tiles(int *out) {
  cg::thread_block block = cg::this_thread_block();
  int scanned = cg::inclusive_scan(cg::tiled_partition<8>(block), 1);
  int of_two_warps = cg::reduce(cg::tiled_partition<64>(block), (int)threadIdx.x, cg::plus<int>());
  out[threadIdx.x] = scanned + 10 * of_two_warps;
}

// 11 of a warp's lanes are multiples of 3, and they add up to 165.
__global__ void coalesced(int *out) {
  if (threadIdx.x % 3)
    return;
  cg::coalesced_group group = cg::coalesced_threads();
  out[threadIdx.x] = cg::reduce(group, (int)threadIdx.x, cg::plus<int>()) + 1000 * group.size();
}

// In each of three rounds, every thread takes the value of the one that is a block further on.
__global__ void rotates(int *values) {
  cg::grid_group grid = cg::this_grid();
  int own = grid.thread_rank();
  values[own] = own;
  for (int round = 0; round < 3; ++round) {
    grid.sync();
    int next = values[(own + blockDim.x) % grid.size()];
    grid.sync();
    values[own] = next;
  }
}

__global__ void atomics(int *out) {
  cuda::atomic_ref<int, cuda::thread_scope_device> sum(out[0]), most(out[1]), doubled(out[2]);
  sum.fetch_add(2, cuda::memory_order_relaxed);
  most.fetch_max(threadIdx.x - 5);
  for (int old = doubled.load(); !doubled.compare_exchange_weak(old, old + 3);) {
  }
  cuda::atomic_ref<float, cuda::thread_scope_system>(((float *)out)[3]) += 0.5f;
}

__global__ void copies(int *out) {
  alignas(16) __shared__ int first[64], second[64];
  __shared__ uint64_t room; // clang allows no constructor in shared memory.
  auto &barrier = reinterpret_cast<cuda::barrier<cuda::thread_scope_block> &>(room);
  cg::thread_block block = cg::this_thread_block();
  out[threadIdx.x] = threadIdx.x;
  if (threadIdx.x == 0)
    init(&barrier, 64);
  block.sync();
  cuda::memcpy_async(block, first, out, cuda::aligned_size_t<16>(sizeof first), barrier);
  barrier.arrive_and_wait();
  cg::memcpy_async(block, second, out, sizeof second);
  cg::wait(block);
  barrier.arrive_and_wait();
  out[threadIdx.x] = first[63 - threadIdx.x] + 100 * second[threadIdx.x ^ 1];
}

int main() {
  CHECK_EACH(tiles, 128, i % 8 + 1 + 10 * (i < 64 ? 2016 : 6112));
  CHECK_EACH(coalesced, 32, i % 3 ? 0 : 11165);
  CHECK_EACH(copies, 64, 63 - i + 100 * (i ^ 1));
  int *totals = run(atomics, 64, 4);
  REQUIRE(totals[0] == 512 && totals[1] == 58 && totals[2] == 768 && ((float *)totals)[3] == 128);

  int *values = managed(5 * 64);
  void *arguments[] = {&values};
  OK(cudaLaunchCooperativeKernel((void *)rotates, 5, 64, arguments));
  OK(cudaDeviceSynchronize());
  for (int i = 0; i < 320; ++i)
    REQUIRE(values[i] == (i + 192) % 320);
}
