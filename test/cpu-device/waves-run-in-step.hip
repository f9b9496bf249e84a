// Idioms that are right on an AMD card only because a wave runs in step. None has a barrier
// instruction between the lanes' turns, and no access is volatile.
// RUN: %hip_cpu -O0 %s -o %t && %t
// RUN: %hip_cpu -O2 %s -o %t && %t
// RUN: %hip_memprof -O2 --offload-arch=gfx1030 %s -o %t && %profile %t
#include "Inputs/expect.h"

#include <hip/hip_cooperative_groups.h>

// Lane i ends with 0 + 1 + ... + i. A lane that ran ahead would add a value twice.
__global__ void prefix_sums(int *out) {
  __shared__ int sums[64];
  int lane = threadIdx.x;
  sums[lane] = lane;
  for (int distance = 1; distance < warpSize; distance *= 2) {
    __builtin_amdgcn_wave_barrier();
    if (lane >= distance)
      sums[lane] += sums[lane - distance];
  }
  __syncthreads();
  out[lane] = sums[lane];
}

struct triple {
  int a, b, c;
};

// Each lane takes its upper neighbour's struct. The last lane's is lane 0's old one.
__global__ void rotate(triple *values) {
  values[threadIdx.x] = values[(threadIdx.x + 1) % warpSize];
}

// The largest lane number in each tile of 8, in all of the tile's lanes.
__global__ void tile_maxima(int *out) {
  __shared__ int offered[64];
  auto tile = cooperative_groups::tiled_partition<8>(cooperative_groups::this_thread_block());
  int lane = threadIdx.x, largest = lane;
  for (int partner = 1; partner < 8; partner *= 2) {
    offered[lane] = largest;
    tile.sync();
    largest = max(largest, offered[lane ^ partner]);
    tile.sync();
  }
  out[lane] = largest;
}

extern "C" __device__ float __ockl_wfred_add_f32(float);

// The odd lanes add up their numbers: 1 + 3 + ... + (n - 1) = n * n / 4.
__global__ void sum_of_odd_lanes(int *out) {
  if (threadIdx.x % 2)
    out[threadIdx.x] = (int)__ockl_wfred_add_f32((float)threadIdx.x);
}

int main() {
  int lanes = wave_size(), *out = zeros<int>(lanes);
  prefix_sums<<<1, lanes>>>(out);
  finish();
  for (int i = 0; i < lanes; ++i)
    EXPECT(out[i] == i * (i + 1) / 2);

  auto *triples = zeros<triple>(lanes);
  for (int i = 0; i < lanes; ++i)
    triples[i] = {i, 0, -i};
  rotate<<<1, lanes>>>(triples);
  finish();
  for (int i = 0; i < lanes; ++i)
    EXPECT(triples[i].a == (i + 1) % lanes && triples[i].c == -triples[i].a);

  tile_maxima<<<1, lanes>>>(out);
  finish();
  for (int i = 0; i < lanes; ++i)
    EXPECT(out[i] == (i | 7));

  sum_of_odd_lanes<<<1, lanes>>>(out);
  finish();
  for (int i = 1; i < lanes; i += 2)
    EXPECT(out[i] == lanes * lanes / 4);
}
