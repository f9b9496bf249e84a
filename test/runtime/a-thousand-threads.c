// 1,000 threads are alive at once, three times over. Each makes 10 accesses to a shared block and 2
// to its own. The later rounds reuse what the first took, so the address space does not triple.
// RUN: %build_c -O1 %s -o %t && %profile %t && %expect %t.prof
#include "check.h"
#include <pthread.h>

enum { THREADS = 1000 };
static pthread_barrier_t all;

static void *work(void *shared) {
  void *own = touch(malloc(100), 2); // EXPECT: allocs=3000 peak_bytes=100000 host.accesses=6000
  touch(shared, 10);
  pthread_barrier_wait(&all);
  free(own);
  return NULL;
}

static long mapped_pages(void) {
  char text[64] = "";
  FILE *file = fopen("/proc/self/statm", "r");
  REQUIRE(file && fgets(text, sizeof text, file));
  fclose(file);
  return strtol(text, NULL, 10);
}

int main(void) {
  static pthread_t threads[THREADS];
  void *shared = malloc(8); // EXPECT: host.accesses=30000
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 65536);
  pthread_barrier_init(&all, NULL, THREADS);
  long after_first = 0;
  for (int round = 0; round < 3; round++) {
    for (int i = 0; i < THREADS; i++)
      REQUIRE(pthread_create(&threads[i], &small, work, shared) == 0);
    for (int i = 0; i < THREADS; i++)
      pthread_join(threads[i], NULL);
    after_first = round ? after_first : mapped_pages();
  }
  REQUIRE(mapped_pages() < after_first + after_first / 10);
  free(shared);
}
