// A vote's mask holds the lanes that took the same way to it. 0x5555... is the even lanes, and
// 0x1111... every fourth. The answers are the same at -O0, where every helper is a real call.
// RUN: %hip_cpu -O0 %s -o %t && %t 64
// RUN: %hip_cpu -O2 --offload-arch=gfx1100 %s -o %t && %t 32
#include "Inputs/expect.h"

using mask = unsigned long long;
constexpr mask even = 0x5555555555555555, fourth = 0x1111111111111111;

__device__ __attribute__((noinline)) mask who_is_here() {
  return __ballot(1);
}

__global__ void branches(mask *in_branch, mask *after) {
  int lane = threadIdx.x;
  if (lane % 4 == 0)
    in_branch[lane] = __ballot(lane != 0);
  else if (lane % 2)
    in_branch[lane] = who_is_here();
  after[lane] = who_is_here();
}

// Lane i makes i % 4 turns. In turn t, those with i % 4 == t + 1 skip the second vote. The 1
// is an argument, or the optimiser would peel off each lane's last turn, for a GPU too.
__global__ void loops(int one, mask *first, mask *second, mask *after) {
  int lane = threadIdx.x;
  for (int turn = 0; turn < lane % 4; ++turn) {
    first[turn * 64 + lane] = __ballot(1);
    if (lane % 4 == turn + one)
      continue;
    second[turn * 64 + lane] = who_is_here();
  }
  after[lane] = __ballot(1);
}

__global__ void early_return(mask *seen, int *votes) {
  if (threadIdx.x >= 5)
    return;
  *seen = __ballot(1);
  *votes = __all(threadIdx.x < 5) * 100 + __any(threadIdx.x == 4) * 10 + __any(threadIdx.x == 5);
}

__global__ void shuffles(int *sums, double *mirrored, int *row_neighbour) {
  int lane = threadIdx.x % warpSize, sum = lane + 1;
  for (int step = 1; step < warpSize; step *= 2) {
    int below = __shfl_up(sum, step);
    sum += lane >= step ? below : 0;
  }
  sums[threadIdx.x] = sum;
  mirrored[threadIdx.x] = __shfl_xor(lane + 0.5, 7);
  row_neighbour[threadIdx.x] = __builtin_amdgcn_update_dpp(-1, lane, 0x111, 0xf, 0xf, false);
}

// What lane 5 gets, where each lane brings 100 more than its number.
__global__ void permutes(int *out) {
  int lane = threadIdx.x, mine = 100 + lane;
  int from_below = __builtin_amdgcn_ds_permute(4 * ((lane + 1) % 32), mine);
  int with_xor_3 = __builtin_amdgcn_ds_swizzle(mine, 3 << 10 | 31);
  int of_lane_9 = __builtin_amdgcn_readlane(mine, 9);
  int first_odd = lane % 2 ? __builtin_amdgcn_readfirstlane(mine) : 0;
#ifdef __GFX11__
  int other_row = __builtin_amdgcn_permlanex16(0, mine, 0x76543210, 0xfedcba98, false, false);
#else
  int other_row = __shfl_xor(mine, 16);
#endif
  if (lane == 5)
    for (int value : {from_below, with_xor_3, of_lane_9, first_odd, other_row})
      *out++ = value;
}

// No barrier: the lanes of one wave are in step.
__global__ void lockstep(int *sum) {
  __shared__ volatile int values[32];
  values[threadIdx.x] = threadIdx.x + 1;
  for (unsigned step = 16; step; step /= 2)
    if (threadIdx.x < step)
      values[threadIdx.x] = values[threadIdx.x] + values[threadIdx.x + step];
  *sum = values[0];
}

int main(int, char **argv) {
  const int size = wave_size();
  const mask all = ~0ull >> (64 - size);
  EXPECT(size == strtol(argv[1], nullptr, 10));
  mask *a = zeros<mask>(256), *b = zeros<mask>(256), *c = zeros<mask>(64);
  int *numbers = zeros<int>(256);

  branches<<<1, size>>>(a, c);
  finish();
  EXPECT(a[4] == ((fourth - 1) & all) && a[3] == (~even & all) && a[2] == 0);
  for (int lane = 0; lane < size; ++lane)
    EXPECT(c[lane] == all);

  loops<<<1, size>>>(1, a, b, c);
  finish();
  EXPECT(a[3] == (~fourth & all) && b[3] == (fourth * 12 & all));
  EXPECT(a[64 + 3] == (fourth * 12 & all) && b[64 + 3] == (fourth * 8 & all));
  EXPECT(a[128 + 3] == (fourth * 8 & all) && c[0] == all && c[3] == all);

  early_return<<<1, size>>>(a, numbers);
  finish();
  EXPECT(*a == 0x1f && *numbers == 110);

  double *mirrored = zeros<double>(128);
  shuffles<<<1, 128>>>(numbers, mirrored, numbers + 128);
  finish();
  for (int i = 0; i < 128; ++i) {
    int lane = i % size;
    EXPECT(numbers[i] == (lane + 1) * (lane + 2) / 2 && mirrored[i] == (lane ^ 7) + 0.5);
    EXPECT(numbers[128 + i] == (lane % 16 ? lane - 1 : -1));
  }

  permutes<<<1, 32>>>(numbers);
  finish();
  EXPECT(numbers[0] == 104 && numbers[1] == 106 && numbers[2] == 109);
  EXPECT(numbers[3] == 101 && numbers[4] == 121);

  lockstep<<<1, 32>>>(numbers);
  finish();
  EXPECT(*numbers == 32 * 33 / 2);
}
