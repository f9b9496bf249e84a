// Four threads allocate and free one another's blocks of 1,000 bytes with no lock around the calls.
// A block needs one of 8 tickets, so at most 8,000 bytes are live. At the end the threads hold all 8
// and 1 byte more. A race that counts too much gives more than 8,001, and one that loses bytes less.
// The first thread makes marks meanwhile, whose snapshots must not show more either.
// RUN: %build_c -O1 %s -o %t && %profile %t && %expect %t.prof
#include "check.h"
#include <gpu_memprof.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { THREADS = 4, TICKETS = 8, SHELVES = 4, ROUNDS = 100000, MAX_MARKS = 50000 };
static atomic_int tickets = TICKETS, working_count = THREADS;
static _Atomic(void *) shelves[SHELVES];
static pthread_barrier_t all;

static void take_ticket(void) {
  while (atomic_fetch_sub(&tickets, 1) <= 0) {
    tickets++;
    sched_yield();
  }
}

static void give_back(void *block) {
  if (!block)
    return;
  free(block);
  tickets++;
}

static void *work(void *number) {
  unsigned state = 1 + (unsigned)(size_t)number;
  void *kept[2];
  for (int round = 0; round < ROUNDS + 2; round++) {
    if (round == ROUNDS) {
      pthread_barrier_wait(&all);
      give_back(atomic_exchange(&shelves[(size_t)number], NULL));
      pthread_barrier_wait(&all);
    }
    take_ticket();
    size_t bytes = round == ROUNDS && !number ? 1001 : 1000;
    void *block = malloc(bytes); // EXPECT: allocs=400008 peak_bytes=8001 bytes_at_peak=8001
    state = state * 1664525 + 1013904223;
    if (round < ROUNDS)
      give_back(atomic_exchange(&shelves[state >> 30], block));
    else
      kept[round - ROUNDS] = block;
  }
  pthread_barrier_wait(&all);
  free(kept[0]);
  free(kept[1]);
  working_count--;
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS];
  pthread_barrier_init(&all, NULL, THREADS);
  for (size_t i = 0; i < THREADS; i++)
    pthread_create(&threads[i], NULL, work, (void *)i);
  for (int i = 0; i < MAX_MARKS && working_count; i++)
    gpu_memprof_mark("");
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
}
