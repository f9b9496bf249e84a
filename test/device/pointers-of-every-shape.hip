// Each kernel reaches its buffers in another way. They run 200 work-items in two groups of 128, so
// a wave is partly idle. The bytes hold for any optimiser; the oracle checks the accesses too.
//
// RUN: %hip_memprof -O0 %s -o %t && %profile %t && %expect %t.prof
// RUN: %hip_lean -O2 %s -o %t && %profile %t && %expect %t.prof
// RUN: %hip_lean -O2 -fgpu-memprof-naive %s -o %t.naive
// RUN: env GPU_MEMPROF_OPTIONS=output=%t.naive.prof %t.naive
// The flush that a real GPU runs, with 64 and with 32 lanes.
// RUN: %hip_lean -O2 -fgpu-memprof-exact-waves %s -o %t.64
// RUN: env GPU_MEMPROF_OPTIONS=output=%t.64.prof %t.64
// RUN: %hip_lean -O2 -fgpu-memprof-exact-waves --offload-arch=gfx1030 %s -o %t.32
// RUN: env GPU_MEMPROF_OPTIONS=output=%t.32.prof %t.32
// RUN: %same_counts %t.naive.prof %t.prof %t.64.prof %t.32.prof
#include "Inputs/lean_hip.h"
#include "Inputs/library.h"

#include <gpu_memprof.h>

enum { N = 200 };

#define ITEM                                                                                       \
  int i = blockIdx.x * blockDim.x + threadIdx.x;                                                   \
  if (i >= N)                                                                                      \
  return

struct Pair {
  const int *from;
  int *to;
};
struct Record {
  int fields[10];
};
struct Node {
  const Node *next;
};

__global__ void in_struct(Pair pair) {
  ITEM;
  pair.to[i] = pair.from[i];
}

__global__ void in_table(int *const *table) {
  ITEM;
  table[i % 3][i] = i;
}

__global__ void off_the_ends(const int *one_based, int *end) {
  ITEM;
  end[-1 - i] = one_based[i + 1];
}

__global__ void selected(int *rare, int *usual) {
  ITEM;
  *(i % 4 ? usual + i : rare + i) = i;
}

__global__ void uneven_loops(const volatile int *from, int *to) {
  ITEM;
  int sum = 0;
  for (int step = 0; step < i % 5; ++step)
    sum += from[step];
  if (i % 2)
    return;
  to[i] = sum;
}

__device__ __attribute__((noinline)) int load(const int *address) {
  return *address;
}

__global__ void through_calls(const int *from, int *to) {
  __shared__ int staged[128];
  staged[threadIdx.x] = 1;
  __syncthreads();
  ITEM;
  int own = i;
  to[i] = load(from + i) + load(staged + threadIdx.x) + load(&own);
}

__global__ void atomics(unsigned long long *total, int *flags) {
  ITEM;
  atomicAdd(total, 1ull);
  atomicCAS(flags + i, 0, 1);
}

__global__ void whole_records(const Record *from, Record *to, char *text) {
  ITEM;
  to[i] = from[i];
  __builtin_memset(text + 400 * i, 'x', 300 + i % 2);
}

__global__ void chase(const Node *node, int *steps) {
  ITEM;
  int count = 0;
  for (; node; node = node->next)
    ++count;
  steps[i] = count;
}

__global__ void across_a_pool(int *arena) {
  ITEM;
  arena[i] = i;
}

template <typename T> static T *zeros(size_t count) {
  T *buffer;
  OK(hipMalloc(&buffer, count * sizeof(T)));
  OK(hipMemset(buffer, 0, count * sizeof(T)));
  return buffer;
}

template <typename T> static T *holding(const T *values, size_t count) {
  T *buffer = zeros<T>(count);
  OK(hipMemcpy(buffer, values, count * sizeof(T), hipMemcpyHostToDevice));
  return buffer;
}

int main() {
  int *a = zeros<int>(N); // EXPECT: space=device device.bytes_read=800 device.bytes_written=0
  int *b = zeros<int>(N); // EXPECT: device.bytes_read=0 device.bytes_written=800
  in_struct<<<2, 128>>>({a, b});

  // 200 = 67 + 67 + 66, and each item reads one 8-byte entry.
  int *rows[3];
  rows[0] = zeros<int>(N);        // EXPECT: device.bytes_written=268
  rows[1] = zeros<int>(N);        // EXPECT: device.bytes_written=268
  rows[2] = zeros<int>(N);        // EXPECT: device.bytes_written=264
  int **table = holding(rows, 3); // EXPECT: device.bytes_read=1600
  in_table<<<2, 128>>>(table);

  // With 256 ints each, one base is the other buffer's last element or its start.
  a = zeros<int>(256); // EXPECT: device.bytes_read=0 device.bytes_written=800
  b = zeros<int>(256); // EXPECT: device.bytes_read=800 device.bytes_written=0
  off_the_ends<<<2, 128>>>(b - 1, a + 256);

  a = zeros<int>(N); // EXPECT: device.bytes_written=200
  b = zeros<int>(N); // EXPECT: device.bytes_written=600
  selected<<<2, 128>>>(a, b);

  // 40 * (0 + 1 + 2 + 3 + 4) = 400 reads, and 100 writes.
  a = zeros<int>(N); // EXPECT: device.reads=400 device.bytes_read=1600
  b = zeros<int>(N); // EXPECT: device.writes=100 device.bytes_written=400
  uneven_loops<<<2, 128>>>(a, b);

  a = zeros<int>(N); // EXPECT: device.reads=200 device.bytes_read=800
  b = zeros<int>(N); // EXPECT: device.reads=0 device.bytes_written=800
  through_calls<<<2, 128>>>(a, b);

  // EXPECT-NEXT: device.reads=200 device.writes=200 device.bytes_read=1600
  auto *total = zeros<unsigned long long>(1);
  a = zeros<int>(N); // EXPECT: device.reads=200 device.writes=200 device.bytes_written=800
  atomics<<<2, 128>>>(total, a);

  // 100 * (300 + 301) bytes, in 38 steps of 8 each.
  Record *from = zeros<Record>(N);   // EXPECT: device.bytes_read=8000
  Record *to = zeros<Record>(N);     // EXPECT: device.bytes_written=8000
  char *text = zeros<char>(400 * N); // EXPECT: device.bytes_written=60100 device.writes=7600
  whole_records<<<2, 128>>>(from, to, text);

  Node node = {nullptr};
  node.next = holding(&node, 1); // EXPECT: device.bytes_read=1600
  node.next = holding(&node, 1); // EXPECT: device.bytes_read=1600
  chase<<<2, 128>>>(node.next, zeros<int>(N));

  // Ints 10 to 39 and 40 to 139 of the arena.
  int *arena = zeros<int>(N);                       // EXPECT: device.bytes_written=800
  gpu_memprof_pool_alloc("arena", arena + 10, 120); // EXPECT: device.bytes_written=120
  gpu_memprof_pool_alloc("arena", arena + 40, 400); // EXPECT: device.bytes_written=400
  across_a_pool<<<2, 128>>>(arena);

  unsigned long long items = 0;
  OK(hipMemcpy(&items, total, sizeof items, hipMemcpyDeviceToHost));
  REQUIRE(items == N);
}
