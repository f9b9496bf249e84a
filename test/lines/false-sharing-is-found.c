// Two threads take 20 turns each. In one block they write neighbouring words, in one words that are
// a cache line apart, and in one the same word.
// RUN: %detail_c -O2 -fno-builtin %s -o %t && %profile %t && %expect %t.prof
// RUN: gpu-memprof advise %t.prof | FileCheck %s
// RUN: gpu-memprof merge -o %t.merged %t.prof && %expect %t.merged
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

enum { TURNS = 20, WRITES = 256 };
static volatile long *near, *far, *same;
static sem_t may_run[2];

// CHECK: :[[#@LINE+4]]:{{.*}} writes 8 bytes at offset 0 (write_first {{.*}}), and another 8 bytes at offset 8 (write_second
// CHECK: note: the other thread writes here
// CHECK: 1 finding.
static void write_first(void) {
  near[0] = 1; // EXPECT-ACCESS: of=near writes=5120 finding=false-sharing
  far[0] = 1;
  same[0] = 1;
}

static void write_second(void) {
  near[1] = 2;
  far[8] = 2;
  same[0] = 2;
}

static void *take_turns(void *is_second) {
  for (int turn = 0; turn < TURNS; turn++) {
    sem_wait(&may_run[is_second != NULL]);
    for (int i = 0; i < WRITES; i++)
      (is_second ? write_second : write_first)();
    sem_post(&may_run[is_second == NULL]);
  }
  return NULL;
}

int main(void) {
  near = aligned_alloc(64, 128); // EXPECT: name=near
  far = aligned_alloc(64, 128);  // EXPECT: finding!=false-sharing
  same = aligned_alloc(64, 128); // EXPECT: finding!=false-sharing
  sem_init(&may_run[0], 0, 1);
  sem_init(&may_run[1], 0, 0);
  pthread_t second;
  pthread_create(&second, NULL, take_turns, &second);
  take_turns(NULL);
  pthread_join(second, NULL);
}
