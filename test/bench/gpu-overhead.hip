// Times four kernels, and then a million tiny launches while it watches its own memory.
// usage: gpu-overhead ELEMENTS MATRIX_SIDE. Each line is a name and a figure.
#include "../device/Inputs/kernels.h"
#include "../device/Inputs/library.h"

#include <time.h>

enum { GROUP = 256, ROUNDS = 5, LAUNCHES = 1000000 };

static double now_ms() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

// Prints the milliseconds of one launch, in the best of some rounds.
template <typename Launch> static void measure(const char *name, int launches, Launch launch) {
  double best_ms = 1e30;
  for (int round = 0; round < ROUNDS; ++round) {
    double start_ms = now_ms();
    for (int i = 0; i < launches; ++i)
      launch();
    OK(hipDeviceSynchronize());
    double ms = (now_ms() - start_ms) / launches;
    best_ms = ms < best_ms ? ms : best_ms;
  }
  OK(hipGetLastError());
  printf("%s_ms %.6f\n", name, best_ms);
}

static void print_memory(const char *name) {
  long pages = 0;
  FILE *file = fopen("/proc/self/statm", "r");
  REQUIRE(file && fscanf(file, "%*d %ld", &pages) == 1); // NOLINT(bugprone-unchecked-string-*)
  fclose(file);
  printf("%s_MiB %.2f\n", name, pages / 256.0);
}

int main(int count, char **words) {
  REQUIRE(count == 3);
  int n = strtol(words[1], nullptr, 10), side = strtol(words[2], nullptr, 10);
  REQUIRE(side > 0 && side % TILE == 0 && side <= n / side);
  float *a, *b, *c;
  for (float **buffer : {&a, &b, &c}) {
    OK(hipMalloc(buffer, n * sizeof(float)));
    OK(hipMemset(*buffer, 0, n * sizeof(float)));
  }
  int groups = (n + GROUP - 1) / GROUP, striding = groups / 64 + 1;
  measure("copy", 10, [&] { copy<<<groups, GROUP>>>(a, b, n); });
  measure("triad", 10, [&] { triad<<<striding, GROUP>>>(a, b, c, 2, n); });
  measure("reduce", 10, [&] { reduce<<<striding, GROUP>>>((int *)a, (int *)b, n); });
  measure("product", 2,
          [&] { product<<<dim3(side / TILE, side / TILE), dim3(TILE, TILE)>>>(a, b, c, side); });

  auto smallest = [&] { copy<<<1, 1>>>(a, b, 1); };
  measure("launch", LAUNCHES / 10 / ROUNDS, smallest);
  print_memory("rss_at_100k_launches");
  for (int i = LAUNCHES / 10; i < LAUNCHES; ++i)
    smallest();
  OK(hipDeviceSynchronize());
  print_memory("rss_at_1M_launches");
}
