// A library's child handler runs before the runtime's, and allocates while the heap's lock may be
// held by a thread that the child does not have. Its one block of 24 bytes is in the child's profile.
// RUN: %clang -g -I%inputs -DLIBRARY -shared -fPIC -Wl,-z,initfirst %s -o %t.so
// RUN: %build_c -O1 %s -Wl,--no-as-needed %t.so -o %t && rm -f %t.prof*
// RUN: %profile %t > %t.child && %expect %t.prof.$(cat %t.child)
#include "check.h"
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FORKS = 100, HANG_SECONDS = 60 };

#ifdef LIBRARY
static void in_child(void) {
  alarm(HANG_SECONDS);
  free(touch(malloc(24), 1)); // EXPECT: allocs=1 frees=1 bytes_allocated=24
}

__attribute__((constructor)) static void start(void) {
  pthread_atfork(NULL, NULL, in_child);
}
#else
static _Atomic(void *) passed;
static atomic_bool is_done;

// Each free takes the lock of the heap that the block came from, which may be the first thread's.
static void *free_passed_blocks(void *unused) {
  while (!is_done)
    free(atomic_exchange(&passed, malloc(8)));
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, free_passed_blocks, NULL);
  pid_t child = 0;
  for (int i = 0; i < FORKS; i++) {
    free(atomic_exchange(&passed, malloc(8)));
    child = fork();
    if (!child)
      _exit(0);
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
  }
  is_done = true;
  pthread_join(thread, NULL);
  printf("%d\n", child);
}
#endif
