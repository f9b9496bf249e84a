// 32 threads each free 16 MiB, and together they hold back no more than the 4 MiB that were asked for.
// RUN: gpu-memprof-clang -O1 -fgpu-memprof-detail -pthread -I%inputs %s -o %t
// RUN: env GPU_MEMPROF_OPTIONS=quarantine_size_mb=4:output=%t.prof %t && %expect %t.prof
#include "check.h"

#include <pthread.h>
#include <sys/resource.h>

enum { THREADS = 32 };

static pthread_barrier_t all;

static void *work(void *unused) {
  for (int i = 0; i < 4096; i++)
    free(touch(malloc(4000), 1)); // EXPECT: allocs=131072
  pthread_barrier_wait(&all);
  return unused;
}

int main(void) {
  pthread_t threads[THREADS];
  pthread_barrier_init(&all, NULL, THREADS);
  for (int i = 0; i < THREADS; i++)
    REQUIRE(pthread_create(&threads[i], NULL, work, NULL) == 0);
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
  struct rusage usage; // With 4 MiB for each thread it would be over 128 MiB.
  REQUIRE(getrusage(RUSAGE_SELF, &usage) == 0 && usage.ru_maxrss < 64 << 10);
}
