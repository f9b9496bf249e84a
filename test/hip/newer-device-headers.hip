// What HIP 6 and 7 add to kernels gives the right values on the CPU device, and builds for a card.
// REQUIRES: !hip-5
// RUN: %hip_cpu -O2 %s -o %t && %t
// RUN: %hip_cpu -O0 --offload-arch=gfx1030 %s -o %t && %t
// RUN: gpu-memprof-clang++ -I%S/../cpu-device/Inputs -fgpu-memprof -O2 --offload-arch=gfx942 -c %s -o %t.o
#define HIP_ENABLE_WARP_SYNC_BUILTINS // As HIP 6 asks.
#include "expect.h"

#if HIP_VERSION_MAJOR >= 6
#include <hip/hip_bf16.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>
#include <hip/hip_fp8.h>

// Launched with 32 work-items.
__global__ void exchange(int *out) {
  const unsigned long long lanes = 0xffffffff;
  int lane = threadIdx.x, sum = lane;
  for (int distance = 16; distance; distance /= 2)
    sum += __shfl_xor_sync(lanes, sum, distance, 32);
  int seventh = __shfl_sync(lanes, 10 * lane, 7, 32);
  int odd = __popcll(__ballot_sync(lanes, lane % 2));
  int alike = __popcll(__match_any_sync(lanes, lane / 8));
  auto tile = cooperative_groups::tiled_partition<4>(cooperative_groups::this_thread_block());
  int last_of_tile = tile.shfl(lane, 3);
  if (lane == 5) {
    out[0] = sum;
    out[1] = seventh;
    out[2] = odd;
    out[3] = alike;
    out[4] = last_of_tile;
  }
}

// values[0] is 1.5 and values[1] is 3.3.
__global__ void narrow(float *values) {
  __hip_bfloat16 brain = __float2bfloat16(values[0]);
  values[2] = __bfloat162float(__hfma(brain, brain, brain));
  values[3] = static_cast<float>(__hip_fp8_e4m3_fnuz(values[1]));
  values[4] = __half2float(hrcp(__float2half(values[0] + 2.5f)));
}

int main() {
  int *out = zeros<int>(5);
  exchange<<<1, 32>>>(out);
  finish();
  EXPECT(out[0] == 31 * 32 / 2 && out[1] == 70 && out[2] == 16 && out[3] == 8 && out[4] == 7);

  float *values = zeros<float>(5);
  values[0] = 1.5f;
  values[1] = 3.3f;
  narrow<<<1, 1>>>(values);
  finish();
  // Three bits of mantissa step by a quarter between 2 and 4.
  EXPECT(values[2] == 3.75f && values[3] == 3.25f && values[4] == 0.25f);
  EXPECT(__bfloat162float(__float2bfloat16(values[1])) == 3.296875f);
}
#endif
