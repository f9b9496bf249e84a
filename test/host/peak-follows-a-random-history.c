// Four threads allocate, resize and free one another's blocks at random. They take turns, so the program
// can keep the true peak itself, with the share of one call site in it.
// RUN: %build_c -O0 %s -o %t && %profile %t > %t.truth
// RUN: gpu-memprof export --format json %t.prof | cat %t.truth - | FileCheck %s
// CHECK: truth [[#SMALL:]] [[#OWN_PEAK:]]
// CHECK: "function": "malloc"}, {"function": "work"{{.*}} "peak_bytes": [[#OWN_PEAK]], "bytes_at_peak": [[#SMALL]],
#include "check.h"
#include <pthread.h>
#include <sched.h>

enum { THREADS = 4, SLOTS = 64 };
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t all;
static void *blocks[SLOTS];
static size_t sizes[SLOTS], live[2], peak, own_peak, share;
static unsigned state = 1;

static void *work(void *unused) {
  pthread_barrier_wait(&all);
  for (int i = 0; i < 20000; i++) {
    pthread_mutex_lock(&turn);
    state = state * 1664525 + 1013904223;
    size_t slot = state >> 26, size = 1 + (state >> 8) % 5000;
    void *old = blocks[slot];
    if (slot % 2 == 0)
      free(old);
    blocks[slot] = slot % 2 ? realloc(old, size) : malloc(size);
    live[slot % 2] += size - sizes[slot];
    sizes[slot] = size;
    own_peak = live[0] > own_peak ? live[0] : own_peak;
    if (live[0] + live[1] > peak)
      peak = live[0] + live[1], share = live[0];
    pthread_mutex_unlock(&turn);
    if (i % 16 == 0)
      sched_yield();
  }
  pthread_barrier_wait(&all);
  return unused;
}

int main(void) {
  pthread_t threads[THREADS];
  pthread_barrier_init(&all, NULL, THREADS);
  for (int i = 0; i < THREADS; i++)
    pthread_create(&threads[i], NULL, work, NULL);
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
  for (int slot = 0; slot < SLOTS; slot++)
    free(blocks[slot]);
  printf("truth %zu %zu\n", share, own_peak);
}
