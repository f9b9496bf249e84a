// However the program ends, its status is the same as without the profiler, and the profile has the
// block and its 7 accesses.
// RUN: %clang -w -I%inputs %s -o %t.plain && %build_c -w -O1 %s -o %t && ulimit -c 0
// RUN: for way in abort assert segv overflow term pipe _exit quick_exit exec failed-exec \
// RUN:     handled-abort one-shot reraise thread-overflow daemon guarded-block; do \
// RUN:   rm -f %t.prof; { %t.plain $way && echo 0 || echo $?; } > %t.want; \
// RUN:   { %profile %t $way && echo 0 || echo $?; } > %t.got; \
// RUN:   diff %t.want %t.got && %expect %t.prof || exit 1; done
// EXPECT-PROFILE: complete=true
// NOLINTBEGIN(bugprone-signal-handler, clang-analyzer-*, clang-diagnostic-infinite-recursion)
#include "check.h"
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void say_handled(int number) {
  printf("handled %d\n", number);
  fflush(stdout);
}

static void reraise(int number) {
  say_handled(number);
  signal(number, SIG_DFL);
  raise(number);
}

static int recurse(volatile char *caller) {
  volatile char frame[256] = {*caller};
  return recurse(frame) + frame[1];
}

static void *overflow(void *start) {
  return recurse(start) ? start : NULL;
}

int main(int argc, char **argv) {
#define WAY(name) if (argc > 1 && strcmp(argv[1], name) == 0)
  WAY("failed-exec") execl("/nowhere", "nowhere", NULL);
  touch(malloc(100), 7); // EXPECT: live_bytes=100 host.accesses=7
  WAY("abort") abort();
  WAY("assert") assert(!argc);
  WAY("segv") * (volatile int *)8 = 0;
  WAY("overflow") recurse(argv[0]);
  WAY("term") kill(getpid(), SIGTERM);
  WAY("pipe") raise(SIGPIPE);
  WAY("_exit") _exit(3);
  WAY("quick_exit") quick_exit(4);
  WAY("exec") execlp("sh", "sh", "-c", "echo $0; exit 5", "new", NULL);
  WAY("handled-abort") signal(SIGABRT, say_handled), abort();
  WAY("one-shot") {
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = say_handled, .sa_flags = SA_RESETHAND}, 0);
    *(volatile int *)8 = 0;
  }
  WAY("reraise") signal(SIGINT, reraise), raise(SIGINT);
  pthread_t thread;
  WAY("thread-overflow") pthread_create(&thread, NULL, overflow, argv[0]), pause();
  WAY("daemon") daemon(1, 1);
  // The leak scan must not read the page.
  WAY("guarded-block") for (int i = 0; i < 4; i++) {
    char *block = touch(malloc(10000), 9);
    mprotect(block + -(size_t)block % 4096, 4096, PROT_NONE);
  }
  return 6;
}
// NOLINTEND(bugprone-signal-handler, clang-analyzer-*, clang-diagnostic-infinite-recursion)
