// The owner of a heap runs long enough to take its lock without a locked instruction. Now and then
// another thread frees one of its blocks, and checkpoints read its figures.
// RUN: %build_c -O1 -pthread %s -o %t && %profile %t && %expect %t.prof
#include "check.h"

#include <pthread.h>
#include <semaphore.h>

enum { ROUNDS = 100, BLOCKS_EACH_ROUND = 40000 };

static void *handed[ROUNDS];
static sem_t is_handed;

static void *free_handed(void *unused) {
  for (int round = 0; round < ROUNDS; round++) {
    sem_wait(&is_handed);
    free(handed[round]);
  }
  return unused;
}

int main(void) {
  pthread_t thread;
  REQUIRE(sem_init(&is_handed, 0, 0) == 0 && pthread_create(&thread, NULL, free_handed, NULL) == 0);
  for (int i = 0; i < ROUNDS * BLOCKS_EACH_ROUND; i++) {
    // EXPECT-NEXT: allocs=4000000 frees=4000000 bytes_allocated=96000000 host.accesses=4000000
    void *block = touch(malloc(24), 1);
    if (i % BLOCKS_EACH_ROUND) {
      free(block);
      continue;
    }
    handed[i / BLOCKS_EACH_ROUND] = block;
    sem_post(&is_handed);
  }
  pthread_join(thread, NULL);
}
