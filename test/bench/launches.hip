// Prints the launching thread's CPU time for one launch, in microseconds; launches.sh runs it.
// usage: a.out buffers|pool COUNT still|churn
// Each launch writes to the next of COUNT live blocks. With churn, one more comes and goes around it.
#include "../device/Inputs/lean_hip.h"
#include "../device/Inputs/library.h"

#include <gpu_memprof.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

constexpr int most_blocks = 10000, block_bytes = 1024, rounds = 30, launches_in_round = 2000;

__global__ void touch(float *block, int n) {
  if ((int)threadIdx.x < n)
    block[threadIdx.x] = 1;
}

static char *pool;

static float *new_block(int index) {
  float *block = nullptr;
  if (pool) {
    block = (float *)(pool + (size_t)index * block_bytes);
    gpu_memprof_pool_alloc("pool", block, block_bytes);
  } else {
    OK(hipMalloc(&block, block_bytes));
  }
  return block;
}

static void free_block(float *block) {
  if (pool)
    gpu_memprof_pool_free("pool", block);
  else
    OK(hipFree(block));
}

static double thread_us() {
  timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

int main(int count, char **words) {
  static float *blocks[most_blocks];
  REQUIRE(count == 4);
  int live = strtol(words[2], nullptr, 10);
  bool churns = strcmp(words[3], "churn") == 0;
  REQUIRE(live > 0 && live <= most_blocks);
  if (strcmp(words[1], "pool") == 0)
    OK(hipMalloc(&pool, (size_t)(live + 1) * block_bytes));
  for (int i = 0; i < live; ++i)
    blocks[i] = new_block(i);

  double best_us = 1e9;
  for (int round = 0, next = 0; round < rounds; ++round) {
    double start_us = thread_us();
    for (int i = 0; i < launches_in_round; ++i) {
      float *brief = churns ? new_block(live) : nullptr;
      touch<<<1, 1>>>(blocks[next++ % live], 1);
      if (brief)
        free_block(brief);
    }
    double us = (thread_us() - start_us) / launches_in_round;
    best_us = us < best_us ? us : best_us;
    OK(hipDeviceSynchronize());
  }
  printf("%.2f\n", best_us);
}
