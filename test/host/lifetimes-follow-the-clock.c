// A block that lives while the clock moves by 300 ms shows exactly that, also right after a burst of
// allocations, in which the clock is read least. Before that, two threads pass blocks back and forth
// and move the clock by 1 ms, 2 * 20 times. A thread's cached time may then be behind the other's,
// but no block seems to die before it was born, which would read as 49 days.
// RUN: %build_c -O1 %s %fake_clock -o %t && %profile %t && %expect %t.prof
#include "check.h"
#include "fake_clock.h"
#include <pthread.h>
#include <stdatomic.h>

static _Atomic(void *) passed;

static void *pass(void *unused) {
  for (int i = 0; i < 200000; i++) {
    free(atomic_exchange(&passed, malloc(8))); // EXPECT: allocs=400000 lifetime_ms.max<=40
    if (i % 10000 == 0)
      move_clock(1);
  }
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, pass, NULL);
  pass(NULL);
  pthread_join(thread, NULL);
  free(passed);
  advance_clock(0);
  for (int i = 0; i < 100000; i++)
    free(malloc(8));
  void *block = malloc(16); // EXPECT: lifetime_ms.min=300 lifetime_ms.max=300
  advance_clock(300);
  free(block);
}
