// Over 64 iterations: steady growth, growth every 4th, and growth under a sawtooth count. Warm-up,
// a single late step and a sawtooth alone do not.
// RUN: %clang_memprof %s -o %t && %profile %t && %expect %t.prof
#include <gpu_memprof.h>
#include <stdlib.h>

static void *volatile sink;

int main(void) {
  void *tooth = NULL, *rising_tooth = NULL;
  for (int i = 0; i < 64; i++) {
    sink = malloc(10); // EXPECT: growth.bytes_per_mark=10 growth.blocks_per_mark=1 finding=growth
    if (i % 4 == 0)
      sink = malloc(100); // EXPECT: growth.bytes_per_mark=25 growth.blocks_per_mark=0.25
    if (i < 20)
      sink = malloc(1000); // EXPECT: growth.bytes_per_mark=0 finding!=growth
    if (i == 60)
      sink = malloc(1000); // EXPECT: growth.bytes_per_mark=0
    free(tooth);
    tooth = malloc(1 + i % 8 * 100); // EXPECT: growth.bytes_per_mark=0
    free(rising_tooth);
    rising_tooth = malloc(1 + i % 2 * 100 + i * 30); // EXPECT: growth.bytes_per_mark=30
    gpu_memprof_mark("step");
  }
  free(tooth);
  free(rising_tooth);
}
