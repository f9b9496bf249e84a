// Two slow layouts, for docs/tutorial.md: the host reads one field of a large struct, and a kernel's
// lanes each go along a row of a matrix.
#include <hip/hip_runtime.h>

#include <chrono>
#include <cstdio>
#include <vector>

constexpr int star_count = 1 << 20, side = 2048;

struct Star {
  float mass;
  char name[60];
};

__global__ void add_up(const float *light, float *sums) {
  int band = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int night = 0; night < side; night++)
    sum += light[band * side + night];
  sums[band] = sum;
}

static int count_heavy(const std::vector<Star> &stars, float least) {
  int count = 0;
  for (const Star &star : stars)
    count += star.mass >= least;
  return count;
}

template <typename Work> static void measure(const char *name, int rounds, Work work) {
  auto start = std::chrono::steady_clock::now();
  double result = 0;
  for (int round = 0; round < rounds; round++)
    result += work(round);
  std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  std::printf("%s: %.0f in %.1f ms\n", name, result, time.count());
}

int main() {
  std::vector<Star> stars(star_count);
  for (int i = 0; i < star_count; i++)
    stars[i].mass = (float)(i % 32);
  measure("host", 30, [&](int round) { return count_heavy(stars, (float)round); });

  float *light, *sums;
  (void)hipMalloc(&light, sizeof(float) * side * side);
  (void)hipMalloc(&sums, sizeof(float) * side);
  (void)hipMemset(light, 0, sizeof(float) * side * side);
  measure("device", 2, [&](int) {
    float first = 0;
    add_up<<<side / 256, 256>>>(light, sums);
    (void)hipMemcpy(&first, sums, sizeof first, hipMemcpyDeviceToHost);
    return first;
  });
  (void)hipFree(light);
  (void)hipFree(sums);
}
