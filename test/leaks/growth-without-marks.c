// For 1.5 s, one site takes 1,000 bytes for each millisecond on the clock, 1,000,000 a second,
// and another holds steady. Ticks may come late on a busy machine, so the bounds are wide.
// RUN: gcc -g %s -o %t && gpu-memprof run -q -o %t.prof %t && %expect %t.prof
// RUN: gpu-memprof growth %t.prof | grep 'Growth in host memory: .* per second'
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static void *volatile sink;

static long now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int main(void) {
  sink = malloc(1 << 20); // EXPECT: growth.bytes_per_second=0
  for (long start = now_ms(), taken = 0; taken < 1500; usleep(2000))
    for (; taken < now_ms() - start; taken++)
      sink = malloc(1000); // EXPECT: growth.bytes_per_second>500000 growth.bytes_per_second<2000000
}
