// Lanes meet by mask wherever they are in the code, nobody waits for a lane that has exited, and a
// lane that holds a lock gets to release it. Where that cannot work out, the deadlock is named.
// REQUIRES: full-suite
// RUN: %cuda_cpu -O2 %s -o %t && %t
// RUN: not --crash %t mixed 2>&1 | FileCheck %s --check-prefix MIXED
// RUN: not --crash %t few 2>&1 | FileCheck %s --check-prefix FEW
// RUN: not --crash %t numbers 2>&1 | FileCheck %s --check-prefix NUMBERS
// RUN: %cuda_cpu -O0 %s -o %t && %t
// Counting adds votes and shuffles of its own, and must not make a kernel hang.
// RUN: %cuda_cpu -O2 -fgpu-memprof %s -o %t
// RUN: env GPU_MEMPROF_OPTIONS=output=%t.prof:first_tier=2 %t
// RUN: env GPU_MEMPROF_OPTIONS=output=%t.prof:first_tier=3 %t
#include "Inputs/cuda_test.h"

#define KERNEL(name) __global__ void name(int *out)
#define I ((int)threadIdx.x)

KERNEL(shuffles) {
  out[I] = __shfl_sync(ALL, I, 3, 8) + 100 * __shfl_up_sync(ALL, I, 2, 16) +
           10000 * __shfl_down_sync(ALL, I, 1) + 1000000 * __shfl_xor_sync(ALL, I, 5);
}

KERNEL(votes) {
  assert(__ballot_sync(ALL, I % 4 == 0) == 0x11111111);
  assert(__any_sync(ALL, I == 7) && !__all_sync(ALL, I != 7) && __uni_sync(ALL, I < 32));
  assert(!__uni_sync(ALL, I < 3));
  assert(__match_any_sync(ALL, (long long)(I / 8) << 32) == 0xffu << (I & 24));
  int are_alike;
  assert(__match_all_sync(ALL, 5, &are_alike) == ALL && are_alike);
  assert(__reduce_add_sync(ALL, I) == 496 && __reduce_min_sync(ALL, I - 9) == -9);
  assert(__reduce_max_sync(ALL, (unsigned)I - 9) == ALL && __reduce_or_sync(ALL, I) == 31);
  out[I] = __reduce_add_sync(I < 16 ? 0xffff : 0xffff0000, 1 + I / 16);
}

// Lanes 20 and up have gone, so a vote with the full mask is among 20.
KERNEL(returns_early) {
  if (I >= 20)
    return;
  out[I] = __popc(__ballot_sync(ALL, 1)) + 100 * __syncthreads_count(1);
}

__device__ __noinline__ void leave_if(bool condition) {
  if (condition)
    asm volatile("exit;");
}

KERNEL(exits_in_a_call) {
  leave_if(I % 2);
  out[I] = __ballot_sync(ALL, 1);
}

__device__ __noinline__ int swap_with_neighbour(int value) {
  return __shfl_xor_sync(ALL, value, 1);
}

// The private array must survive the split.
KERNEL(meets_across_branches) {
  int own[8];
  for (int k = 0; k < 8; ++k)
    own[k] = out[I] + I * k;
  int got;
  if (I % 2)
    got = swap_with_neighbour(I);
  else
    got = 1000 + __shfl_xor_sync(ALL, -I, 1);
  __syncwarp();
  out[I] = got + own[out[I] + 2];
}

// Each lane's last shuffle is in another turn of the loop, with the lanes that are still there.
KERNEL(leaves_one_by_one) {
  int seen = 0;
  for (int turn = 0; turn <= I; ++turn)
    seen += __popc(__ballot_sync(ALL, 1));
  out[I] = seen;
}

KERNEL(barrier_in_both_branches) {
  __shared__ int values[64];
  if (I % 3) {
    values[I] = I;
    __barrier_sync(0);
    out[I] = values[63 - I];
  } else {
    values[I] = I;
    asm volatile("barrier.sync 0;" ::: "memory");
    out[I] = values[63 - I];
  }
}

// The third warp takes no part.
KERNEL(counted_barriers) {
  __shared__ int value;
  if (I == 32)
    value = 7;
  if (I < 32) {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    out[I] = value;
  } else if (I < 64) {
    asm volatile("bar.arrive 1, 64;" ::: "memory");
  }
}

KERNEL(takes_a_lock) {
  static __device__ int lock;
  while (atomicCAS(&lock, 0, 1)) {
  }
  __threadfence();
  *(volatile int *)out += 1;
  __threadfence();
  atomicExch(&lock, 0);
}

// Whichever side runs first, it waits for the other.
KERNEL(hands_over_twice) {
  volatile int *flags = out;
  if (I == 0) {
    flags[0] = 1;
    while (!flags[1]) {
    }
    flags[2] = 1;
  } else if (I == 1) {
    while (!flags[0]) {
    }
    flags[1] = 1;
    while (!flags[2]) {
    }
  }
}

// MIXED: kernel mixes_up_waits(int*) deadlocked in work-item (0, 0, 0) of group (0, 0, 0)
// MIXED-DAG: lanes 0x0000000f wait at a shuffle for lanes 0xfffffff0
// MIXED-DAG: warps-follow-nvidias-rules.cu:[[#@LINE+5]]
// MIXED-DAG: lanes 0xfffffff0 wait at a barrier for lanes 0x0000000f
// MIXED-DAG: warps-follow-nvidias-rules.cu:[[#@LINE+4]]
KERNEL(mixes_up_waits) {
  if (I < 4)
    out[I] = __shfl_sync(ALL, I, 0);
  __syncthreads();
}

// FEW: kernel waits_for_96(int*) deadlocked, at a barrier that too few threads come to
KERNEL(waits_for_96) {
  asm volatile("bar.sync 1, 96;");
}

// NUMBERS: kernel two_numbers(int*) deadlocked, with its warps at barriers of different numbers
KERNEL(two_numbers) {
  asm volatile("bar.sync %0;" ::"r"(I / 32));
}

int main(int count, char **words) {
  if (count > 1)
    run(words[1][0] == 'm' ? mixes_up_waits : words[1][0] == 'f' ? waits_for_96 : two_numbers, 64);
  CHECK_EACH(shuffles, 32,
             (i & 24) + 3 + 100 * (i % 16 < 2 ? i : i - 2) + 10000 * (i < 31 ? i + 1 : i) +
                 1000000 * (i ^ 5));
  CHECK_EACH(votes, 32, i < 16 ? 16 : 32);
  CHECK_EACH(returns_early, 64, i < 20 ? 2020 : 0);
  CHECK_EACH(exits_in_a_call, 32, i % 2 ? 0 : 0x55555555);
  CHECK_EACH(meets_across_branches, 64, (i % 2 ? 1 - i : 1001 + i) + 2 * i);
  CHECK_EACH(leaves_one_by_one, 32, 32 * (i + 1) - i * (i + 1) / 2);
  CHECK_EACH(barrier_in_both_branches, 64, 63 - i);
  CHECK_EACH(counted_barriers, 96, i < 32 ? 7 : 0);
  REQUIRE(*run(takes_a_lock, 64, 3) == 192);
  CHECK_EACH(hands_over_twice, 32, i < 3);
}
