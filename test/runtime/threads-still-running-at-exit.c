// One thread holds its block only in a register, one only on its stack, and one keeps allocating.
// None of theirs is lost; the 77 bytes of a thread that has ended are.
// RUN: %build_c -O2 %s -o %t && %profile %t 2>&1 | count 0 && %expect %t.prof
// EXPECT-PROFILE: complete=true leaks.definitely.bytes=77
// NOLINTBEGIN(clang-analyzer-unix.Malloc)
#include "check.h"
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_int ready;

static void *spin(void *unused) {
  void *block = touch(malloc(11), 4); // EXPECT: host.accesses=4 leaks.reachable.bytes=11
  for (ready++;;)
    __asm__ volatile("pause" : "+r"(block));
  return unused;
}

static void *sleep_on(void *unused) {
  void *volatile block = malloc(22); // EXPECT: leaks.reachable.bytes=22
  for (ready++; block;)
    pause();
  return unused;
}

static void *churn(void *unused) {
  for (ready++;;)
    free(malloc(33));
  return unused;
}

static void *lose(void *unused) {
  void *volatile block = malloc(77); // EXPECT: finding=leak
  return block ? unused : NULL;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, spin, NULL);
  pthread_create(&thread, NULL, sleep_on, NULL);
  pthread_create(&thread, NULL, churn, NULL);
  pthread_create(&thread, NULL, lose, NULL);
  pthread_join(thread, NULL);
  while (ready < 3)
    usleep(1000);
}
// NOLINTEND(clang-analyzer-unix.Malloc)
