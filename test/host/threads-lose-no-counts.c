// Four threads store 2,000,000 times each into one block. Then 20,000 blocks go from one thread to
// another, which frees each as soon as an atomic store hands it over: 3 accesses by the first thread
// and 2 by the second are 100,000.
// RUN: for level in 0 2; do %build_c -O$level %s -o %t && %profile %t && %expect %t.prof || exit 1; done
#include "check.h"
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { THREADS = 4, HANDOVERS = 20000 };
static _Atomic(char *) handed[HANDOVERS];

static void *hammer(void *block) {
  return touch(block, 2000000);
}

static void *consume(void *unused) {
  for (int i = 0; i < HANDOVERS; i++) {
    while (!handed[i])
      sched_yield();
    free(touch(handed[i], 2));
  }
  return unused;
}

int main(void) {
  pthread_t threads[THREADS];
  char *shared = malloc(8); // EXPECT: host.accesses=8000000
  for (int i = 0; i < THREADS; i++)
    pthread_create(&threads[i], NULL, hammer, shared);
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
  free(shared);

  pthread_create(&threads[0], NULL, consume, NULL);
  for (int i = 0; i < HANDOVERS; i++)
    handed[i] = touch(malloc(24), 3); // EXPECT: allocs=20000 frees=20000 host.accesses=100000
  pthread_join(threads[0], NULL);
}
