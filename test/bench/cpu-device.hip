// Prints the CPU time of one launch of each kind of kernel, over all threads; cpu-device.sh runs it.
#include <hip/hip_runtime.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <sys/resource.h>

constexpr int items = 1 << 20, group_size = 256;

__global__ void copy(const double *from, double *to) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < items)
    to[i] = from[i];
}

__global__ void barrier_sum(const double *from, double *to) {
  __shared__ double part[group_size];
  part[threadIdx.x] = from[blockIdx.x * blockDim.x + threadIdx.x];
  for (unsigned step = group_size / 2; step; step /= 2) {
    __syncthreads();
    if (threadIdx.x < step)
      part[threadIdx.x] += part[threadIdx.x + step];
  }
  if (threadIdx.x == 0)
    to[blockIdx.x] = part[0];
}

__global__ void shuffle_sum(const double *from, double *to) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = from[i];
  for (int step = warpSize / 2; step; step /= 2)
    sum += __shfl_down(sum, step);
  if (i % warpSize == 0)
    to[i / warpSize] = sum;
}

static double cpu_ms() {
  return 1e3 * clock() / CLOCKS_PER_SEC;
}

static long peak_kib() {
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

template <typename Launch> static void report(const char *name, int repeats, Launch launch) {
  double best_ms = 1e9;
  for (int round = 0; round < 10; ++round) {
    double start_ms = cpu_ms();
    for (int i = 0; i < repeats; ++i)
      launch();
    if (hipDeviceSynchronize() != hipSuccess || hipGetLastError() != hipSuccess)
      exit(1);
    best_ms = std::min(best_ms, (cpu_ms() - start_ms) / repeats);
  }
  printf("%s %g\n", name, best_ms);
}

int main() {
  double *from, *to;
  const size_t bytes = items * sizeof(double);
  if (hipMalloc(&from, bytes) || hipMalloc(&to, bytes) || hipMemset(from, 0, bytes))
    return 1;
  report("copy", 5, [=] { copy<<<items / group_size, group_size>>>(from, to); });
  report("barrier_sum", 1, [=] { barrier_sum<<<items / group_size, group_size>>>(from, to); });
  report("shuffle_sum", 1, [=] { shuffle_sum<<<items / group_size, group_size>>>(from, to); });
  long before_kib = peak_kib();
  report("one_work_item", 100000, [=] { copy<<<1, 1>>>(from, to); });
  fprintf(stderr, "A million launches raised the peak memory by %ld KiB.\n",
          peak_kib() - before_kib);
}
