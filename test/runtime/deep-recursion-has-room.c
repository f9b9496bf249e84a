// A plain build's frames take 32 bytes, so a depth of 250,000 just fits in 8 MiB. It must fit when
// instrumented too, on the first thread and on others, while the limit reads as it was set. Each of
// the 3 * 250,001 blocks is written and read once.
// RUN: %clang -O2 -I%inputs %s -o %t && (ulimit -s 8192 && %t)
// RUN: %build_c -O2 %s -o %t && (ulimit -s 8192 && %profile %t) && %expect %t.prof
// RUN: %build_c -O2 -fgpu-memprof-detail %s -o %t && (ulimit -s 8192 && %profile %t) && %expect %t.prof
#include "check.h"
#include <pthread.h>
#include <sys/resource.h>

enum { DEPTH = 250000, STACK_BYTES = 8 << 20 };

NOINLINE static long descend(long depth) {
  volatile long *block = malloc(sizeof *block); // EXPECT: allocs=750003 host.accesses=1500006
  *block = 1;
  long sum = depth ? descend(depth - 1) : 0;
  sum += *block;
  free((void *)block);
  return sum;
}

static void *work(void *unused) {
  REQUIRE(descend(DEPTH) == DEPTH + 1);
  return unused;
}

static void work_on_thread(const pthread_attr_t *attributes) {
  pthread_t thread;
  REQUIRE(pthread_create(&thread, attributes, work, NULL) == 0);
  pthread_join(thread, NULL);
}

int main(void) {
  struct rlimit limit;
  REQUIRE(getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur == STACK_BYTES);
  work(NULL);
  work_on_thread(NULL);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  work_on_thread(&attributes);
}
