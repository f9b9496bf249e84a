// 200 threads each have a cancellation pending while they allocate 100 blocks, make a mark and dump.
// None of those is a cancellation point, so each gets as far as its own. Another 200 are cancelled at
// any instruction of a loop over a pool's block. A busy thread allocates all along.
// RUN: %build_c -O1 %s -o %t && %profile %t && %expect %t.prof
// RUN: %build_c -O1 -fgpu-memprof-detail %s -o %t && %profile %t && %expect %t.prof
// EXPECT-PROFILE: complete=true marks=200
#include "check.h"
#include <gpu_memprof.h>
#include <pthread.h>
#include <sanitizer/memprof_interface.h>
#include <semaphore.h>
#include <stdatomic.h>

enum { ROUNDS = 200 };
static atomic_int finished_count;
static atomic_bool is_done;
static sem_t is_looping;

static void *allocate_all_along(void *unused) {
  while (!is_done)
    free(malloc(8));
  return unused;
}

static void *work_while_cancelled(void *unused) {
  pthread_cancel(pthread_self());
  for (int i = 0; i < 100; i++)
    free(touch(malloc(16), 1)); // EXPECT: allocs=20000 frees=20000 host.accesses=20000
  gpu_memprof_mark("");
  __memprof_profile_dump();
  finished_count++;
  pthread_testcancel();
  return unused;
}

static void *loop_until_cancelled(void *block) {
  sem_post(&is_looping);
  // NOLINTNEXTLINE(*-thread-canceltype-asynchronous)
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
  for (;;)
    touch(block, 100);
}

int main(void) {
  pthread_t busy;
  sem_init(&is_looping, 0, 0);
  pthread_create(&busy, NULL, allocate_all_along, NULL);
  for (int i = 0; i < ROUNDS; i++) {
    pthread_t threads[2];
    void *block = malloc(32); // EXPECT: allocs=200 frees=200
    gpu_memprof_pool_alloc("pool", block, 16);
    pthread_create(&threads[0], NULL, work_while_cancelled, NULL);
    pthread_create(&threads[1], NULL, loop_until_cancelled, block);
    sem_wait(&is_looping);
    pthread_cancel(threads[1]);
    for (int j = 0; j < 2; j++) {
      void *result;
      REQUIRE(pthread_join(threads[j], &result) == 0 && result == PTHREAD_CANCELED);
    }
    free(block);
  }
  is_done = true;
  pthread_join(busy, NULL);
  REQUIRE(finished_count == ROUNDS);
}
