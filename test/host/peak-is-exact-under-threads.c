// Four threads take turns to hold 10 blocks of 1,000 bytes, and then all hold 3 at once: the peak is
// 4 * 3 * 1,000, and not the 40,000 that their own peaks add up to.
// RUN: %build_c -O0 %s -o %t && %profile %t && %expect %t.prof
#include "check.h"
#include <pthread.h>

enum { THREADS = 4 };
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t all;

static void *work(void *unused) {
  for (int round = 0; round < 2; round++) {
    void *blocks[10];
    int count = round ? 3 : 10;
    pthread_barrier_wait(&all);
    pthread_mutex_lock(&turn);
    for (int i = 0; i < count; i++)
      blocks[i] = malloc(1000); // EXPECT: allocs=52 peak_bytes=12000 bytes_at_peak=12000
    if (round) {
      pthread_mutex_unlock(&turn);
      pthread_barrier_wait(&all);
    }
    for (int i = 0; i < count; i++)
      free(blocks[i]);
    if (!round)
      pthread_mutex_unlock(&turn);
  }
  return unused;
}

int main(void) {
  pthread_t threads[THREADS];
  pthread_barrier_init(&all, NULL, THREADS);
  for (int i = 0; i < THREADS; i++)
    pthread_create(&threads[i], NULL, work, NULL);
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
}
