// With no descriptor free, a dump asks the writer thread to write for it. Another thread stops and
// restarts the writer 2,000 times meanwhile, by calling unshare. No request may undo the other.
// RUN: %build_c -O1 %s -o %t && %profile %t && %expect %t.prof
// EXPECT-PROFILE: complete=true
#define _GNU_SOURCE
#include "check.h"
#include <fcntl.h>
#include <pthread.h>
#include <sanitizer/memprof_interface.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

enum { ROUNDS = 2000, DESCRIPTORS = 16, HANG_SECONDS = 60 };
static atomic_bool is_done;

static void *dump(void *unused) {
  while (!is_done)
    __memprof_profile_dump();
  return unused;
}

int main(void) {
  setrlimit(RLIMIT_NOFILE, &(struct rlimit){DESCRIPTORS, DESCRIPTORS});
  while (open("/dev/null", O_RDONLY) >= 0) {
  }
  pthread_t thread;
  pthread_create(&thread, NULL, dump, NULL);
  for (int i = 0; i < ROUNDS; i++) {
    alarm(HANG_SECONDS);
    unshare(0);
    free(malloc(8)); // EXPECT: allocs=2000
  }
  is_done = true;
  pthread_join(thread, NULL);
  close(DESCRIPTORS - 1);
}
