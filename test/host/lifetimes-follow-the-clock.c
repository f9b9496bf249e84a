// A block that lives through a sleep of 300 ms shows it, also right after a burst of allocations, in
// which the clock is read least. Blocks that two threads pass back and forth never seem to die before
// they were born, which would read as 49 days.
// RUN: %build_c -O1 %s -o %t && %profile %t && %expect %t.prof
#include "check.h"
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static _Atomic(void *) passed;

static void *pass(void *unused) {
  for (int i = 0; i < 200000; i++)
    free(atomic_exchange(&passed, malloc(8))); // EXPECT: allocs=400000 lifetime_ms.max<3600000
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, pass, NULL);
  pass(NULL);
  void *block = malloc(16); // EXPECT: lifetime_ms.min>=299
  usleep(300000);
  free(block);
  pthread_join(thread, NULL);
}
