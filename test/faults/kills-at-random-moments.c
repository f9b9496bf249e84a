// Three threads each keep up to 100 blocks. No profile may claim more than they had begun.
// RUN: %build_c -O2 %s -o %t && %python %S/Inputs/kill.py %t 10 | FileCheck %s
// CHECK: 10 profiles opened, {{[1-9][0-9]*}} with allocations, none too high
#include "check.h"
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

static void *churn(void *begun) {
  void *kept[100] = {0};
  for (long i = 0;; i++) {
    free(kept[i % 100]);
    ++*(volatile long *)begun;
    kept[i % 100] = touch(malloc(64), 10);
  }
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  long *begun = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, open(argv[1], O_RDWR), 0);
  pthread_t thread;
  pthread_create(&thread, NULL, churn, begun + 64);
  pthread_create(&thread, NULL, churn, begun + 128);
  REQUIRE(write(STDOUT_FILENO, "!", 1) == 1);
  churn(begun);
}
