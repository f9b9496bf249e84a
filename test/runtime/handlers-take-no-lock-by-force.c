// A mark's label is on a page that cannot be read, so a handler runs while the runtime holds its
// locks. The handler dumps, fails to exec, or survives SIGABRT, and returns. Meanwhile a second thread
// makes a mark, and must still be waiting after 0.5 s. Both marks, and the one block, are recorded.
// RUN: %build_c -O1 %s -o %t
// RUN: for action in dump exec abort; do \
// RUN:   env GPU_MEMPROF_OPTIONS=output=%t.prof:checkpoint_ms=0 %t $action && %expect %t.prof || exit 1; \
// RUN: done
// EXPECT-PROFILE: complete=true marks=2
// NOLINTBEGIN(bugprone-signal-handler)
#include "check.h"
#include <gpu_memprof.h>
#include <pthread.h>
#include <sanitizer/memprof_interface.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *action;
static char *label;
static sem_t may_mark;
static atomic_bool has_marked;

static void *mark_too(void *unused) {
  sem_wait(&may_mark);
  gpu_memprof_mark("second");
  has_marked = true;
  return unused;
}

static void survive(int number) {}

static void on_fault(int number) {
  mprotect(label, 1, PROT_READ);
  if (strcmp(action, "dump") == 0)
    __memprof_profile_dump();
  else if (strcmp(action, "exec") == 0)
    execv("/", (char *[]){"/", NULL});
  else
    raise(SIGABRT);
  sem_post(&may_mark);
  usleep(500000);
  REQUIRE(!has_marked);
}

int main(int argc, char **argv) {
  action = argv[argc - 1];
  label = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  signal(SIGSEGV, on_fault);
  signal(SIGABRT, survive);
  sem_init(&may_mark, 0, 0);
  pthread_t thread;
  pthread_create(&thread, NULL, mark_too, NULL);
  free(touch(malloc(8), 3)); // EXPECT: allocs=1 host.accesses=3
  gpu_memprof_mark(label);
  pthread_join(thread, NULL);
}
// NOLINTEND(bugprone-signal-handler)
