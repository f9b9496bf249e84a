// Allocates, frees, starts threads and launches kernels for ten minutes, or for the seconds that it is
// given, and prints its RSS at each tenth. The program's own memory is constant, so any rise is the
// profiler's.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <hip/hip_runtime.h>
#include <string>
#include <thread>
#include <vector>

__global__ void scale(float *values) {
  values[threadIdx.x] *= 2;
}

static long resident_kib() {
  long size = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * 4;
}

static void work(std::vector<std::string> &strings, unsigned &state) {
  for (int i = 0; i < 1000; ++i) {
    state = state * 1664525 + 1013904223;
    std::string(20 + (state >> 8) % 2000, 'x').swap(strings[(state >> 20) % strings.size()]);
  }
  float *values = nullptr;
  if (hipMalloc(&values, 256 + state % 4096) != hipSuccess)
    std::exit(1);
  for (int i = 0; i < 4; ++i)
    scale<<<1, 64>>>(values);
  if (hipFree(values) != hipSuccess)
    std::exit(1);
}

int main(int argc, char **argv) {
  using clock = std::chrono::steady_clock;
  std::chrono::milliseconds tenth(100 * (argc > 1 ? std::strtol(argv[1], nullptr, 10) : 600));
  std::vector<std::string> strings(4096);
  unsigned state = 1;
  long rounds = 0;
  for (int part = 1; part <= 10; ++part) {
    for (auto end = clock::now() + tenth; clock::now() < end; rounds += 2) {
      work(strings, state);
      std::thread(work, std::ref(strings), std::ref(state)).join();
    }
    std::printf("%ld allocations, %ld launches: RSS %ld KiB\n", rounds * 1001, rounds * 4,
                resident_kib());
    std::fflush(stdout);
  }
}
