// What the kernels of random_kernels.py are built from, and the code that runs and prints one.
#pragma once

#include "expect.h"

constexpr int elements = 128, most_waves = 3, most_items = most_waves * 64;

struct registers {
  unsigned v[4];
};

struct wave_arrays {
  unsigned near[elements];
  unsigned char bytes[elements];
  unsigned short shorts[elements];
  unsigned words[elements];
  unsigned long long longs[elements];
};

struct group_memory {
  wave_arrays waves[most_waves];
  registers items[most_items];
};

struct pointers {
  volatile unsigned *near;
  volatile unsigned char *bytes;
  volatile unsigned short *shorts;
  volatile unsigned *words;
  volatile unsigned long long *longs;
  unsigned *own;
};

// The barriers are no instructions. They keep the optimiser from moving or copying the statement.
#define IN_STEP(statement)                                                                         \
  (__builtin_amdgcn_wave_barrier(), (void)(statement), __builtin_amdgcn_wave_barrier())

#define FUNCTION(name)                                                                             \
  __device__ __attribute__((noinline)) void name(registers &r, pointers m, unsigned lane,          \
                                                 unsigned same)

#define START()                                                                                    \
  unsigned own[8] = {}, lane = threadIdx.x % warpSize;                                             \
  registers r = {{threadIdx.x * 2654435761u, threadIdx.x, same, 1}};                               \
  pointers m = start(memory, own)

__device__ inline pointers start(group_memory *memory, unsigned *own) {
  __shared__ unsigned near[most_waves][elements];
  for (unsigned i = threadIdx.x; i < most_waves * elements; i += blockDim.x)
    near[i / elements][i % elements] = 0;
  __syncthreads();
  wave_arrays &arrays = memory->waves[threadIdx.x / warpSize];
  return {
      near[threadIdx.x / warpSize], arrays.bytes, arrays.shorts, arrays.words, arrays.longs, own};
}

// Ends a phase. Each work-item takes a value from the one at the group's other end.
__device__ inline void exchange(registers &r) {
  __shared__ unsigned offered[most_items];
  offered[threadIdx.x] = r.v[1];
  __syncthreads();
  r.v[0] += offered[blockDim.x - 1 - threadIdx.x];
  __syncthreads();
}

__device__ inline void finish(registers r, pointers m, group_memory *memory) {
  memory->items[threadIdx.x] = r;
  if (threadIdx.x % warpSize == 0)
    for (int i = 0; i < elements; ++i)
      memory->waves[threadIdx.x / warpSize].near[i] = m.near[i];
}

// Hides a loop's count, or the optimiser might peel off each lane's last turn.
__device__ inline unsigned opaque(unsigned value) {
  asm volatile("" : "+v"(value));
  return value;
}

__device__ inline unsigned fold(unsigned long long value) {
  return value + 3 * (value >> 32);
}

__device__ inline void swap(unsigned &a, unsigned &b) {
  unsigned old = a;
  a = b;
  b = old;
}

__device__ inline void atomic_add(volatile unsigned *address, unsigned value) {
  atomicAdd(const_cast<unsigned *>(address), value);
}

__device__ inline unsigned from_lane(unsigned value, unsigned source) {
  unsigned theirs = __shfl(value, source);
  return __ballot(1) >> source & 1 ? theirs : 0;
}

template <typename Function> __device__ Function choose(unsigned choice, Function a, Function b) {
  return choice % 2 ? b : a;
}

template <typename Element, size_t count> void print(int seed, const Element (&array)[count]) {
  for (unsigned long long value : array)
    printf("%d %llu\n", seed, value);
}

inline void run_kernel(int seed, void (*kernel)(group_memory *, unsigned), int items,
                       unsigned same) {
  auto *memory = zeros<group_memory>(1);
  kernel<<<1, items>>>(memory, same);
  finish();
  for (int item = 0; item < items; ++item)
    print(seed, memory->items[item].v);
  for (int wave = 0; wave * wave_size() < items; ++wave) {
    const wave_arrays &arrays = memory->waves[wave];
    print(seed, arrays.near);
    print(seed, arrays.bytes);
    print(seed, arrays.shorts);
    print(seed, arrays.words);
    print(seed, arrays.longs);
  }
}
