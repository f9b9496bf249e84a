// What the kernels of random_launches.py are built from, and the code that launches one.
#pragma once

#include "lean_hip.h"
#include "library.h"

#include <gpu_memprof.h>

constexpr int elements = 4096, inner_offset = 100;
constexpr size_t buffer_bytes = (elements + inner_offset) * sizeof(long);

struct pair {
  int a, b;
};

// `shifted` may lie outside its buffer, or in another.
struct by_value {
  int shift;
  long *shifted;
};

#define KERNEL(name)                                                                               \
  extern "C" __global__ void name(long *p, long *q, by_value s, int n, int w, unsigned wrap,       \
                                  const int *data, long *const *table, int *out)
#define START()                                                                                    \
  int tx = threadIdx.x, x = blockIdx.x * blockDim.x + tx, sum = 0;                                 \
  int y = blockIdx.y * blockDim.y + threadIdx.y;                                                   \
  int stride = GRID_ITEMS
#define FINISH() out[tx] = sum

__device__ inline int smaller(int a, int b) {
  return a < b ? a : b;
}

enum place { FIRST, SECOND, THIRD, INSIDE_FIRST, PLACES };
inline long *places[PLACES], **table;
inline int *data, *out;

inline void set_up() {
  OK(hipMalloc(&places[FIRST], buffer_bytes));
  OK(hipMalloc(&places[SECOND], buffer_bytes));
  OK(hipMalloc(&places[THIRD], buffer_bytes));
  places[INSIDE_FIRST] = places[FIRST] + inner_offset;
  OK(hipMalloc(&table, sizeof places));
  OK(hipMemcpy(table, places, sizeof places, hipMemcpyHostToDevice));
  OK(hipMalloc(&out, 256 * sizeof(int)));
  int values[elements];
  for (int i = 0; i < elements; ++i)
    values[i] = i * 7 % 41;
  OK(hipMalloc(&data, sizeof values));
  OK(hipMemcpy(data, values, sizeof values, hipMemcpyHostToDevice));
}

struct size_2d {
  unsigned x, y;
};
struct pointers {
  place p, q, shifted;
};

// With a pool, the first buffer has two blocks in it, and a gap between them.
template <typename Kernel>
void launch(Kernel kernel, size_2d grid, size_2d group, pointers given, int shift, int n, int w,
            unsigned wrap, bool has_pool) {
  if (has_pool) {
    gpu_memprof_pool_alloc("pool", places[FIRST], 512);
    gpu_memprof_pool_alloc("pool", places[INSIDE_FIRST], 2048);
  }
  by_value s = {shift, (long *)((uintptr_t)places[given.shifted] - shift * sizeof(long))};
  void *arguments[] = {&places[given.p], &places[given.q], &s, &n, &w, &wrap, &data, &table, &out};
  OK(hipLaunchKernel((const void *)kernel, dim3(grid.x, grid.y), dim3(group.x, group.y), arguments,
                     0, nullptr));
  if (has_pool) {
    gpu_memprof_pool_free("pool", places[FIRST]);
    gpu_memprof_pool_free("pool", places[INSIDE_FIRST]);
  }
}
