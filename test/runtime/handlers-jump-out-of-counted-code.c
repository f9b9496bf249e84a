// A timer's handler leaves by siglongjmp 1,000 times, from a loop of accesses and libc calls on a heap
// block and on a pool's block, while another thread uses the pool too. After each jump the program
// allocates one block and touches it twice, and all of that is still recorded.
// RUN: %build_c -O1 %s -o %t && %profile %t && %expect %t.prof
// RUN: %build_c -O1 -fgpu-memprof-detail %s -o %t && %profile %t && %expect %t.prof
// EXPECT-PROFILE: complete=true
// NOLINTBEGIN(bugprone-signal-handler)
#include "check.h"
#include <gpu_memprof.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/time.h>

enum { JUMPS = 1000 };
static sigjmp_buf start;
static atomic_bool is_done;

static void jump(int number) {
  siglongjmp(start, number);
}

static void *use_pool(void *arena) {
  while (!is_done) {
    gpu_memprof_pool_alloc("pool", arena, 64);
    gpu_memprof_pool_free("pool", touch(arena, 1));
    free(malloc(8));
  }
  return NULL;
}

static void loop_until_jump(char *plain, char *pooled) {
  if (sigsetjmp(start, true))
    return;
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 100}}, NULL);
  for (;;) {
    memset(touch(plain, 3), 'x', 32);
    memcpy(touch(pooled, 3), plain, 32);
  }
}

int main(void) {
  char *plain = malloc(64), *arena = malloc(4096);
  gpu_memprof_pool_alloc("pool", arena + 1024, 64);
  sigset_t timer;
  sigemptyset(&timer);
  sigaddset(&timer, SIGALRM);
  pthread_t thread;
  pthread_sigmask(SIG_BLOCK, &timer, NULL);
  pthread_create(&thread, NULL, use_pool, arena);
  pthread_sigmask(SIG_UNBLOCK, &timer, NULL);
  signal(SIGALRM, jump);
  for (int i = 0; i < JUMPS; i++) {
    loop_until_jump(plain, arena + 1024);
    free(touch(malloc(24), 2)); // EXPECT: allocs=1000 frees=1000 host.accesses=2000
  }
  is_done = true;
  pthread_join(thread, NULL);
  free(plain);
  free(arena);
}
// NOLINTEND(bugprone-signal-handler)
