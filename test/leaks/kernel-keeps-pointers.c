// The kernel will hand back or use three of these blocks. The fourth went with its descriptor.
// RUN: %build_c %s -o %t && %profile %t && %expect %t.prof
// EXPECT-PROFILE: leaks.definitely.bytes=40
#include "check.h"

#include <signal.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

// NOLINTBEGIN(clang-analyzer-unix.Malloc)
static int watch(size_t bytes) {
  int poller = epoll_create1(0), ends[2];
  struct epoll_event event = {EPOLLIN, {.ptr = malloc(bytes)}};
  REQUIRE(pipe(ends) == 0 && epoll_ctl(poller, EPOLL_CTL_ADD, ends[0], &event) == 0);
  return poller;
}

int main(void) {
  watch(10); // EXPECT: leaks.reachable.blocks=1
  close(watch(40));
  // EXPECT-NEXT: leaks.reachable.blocks=1
  stack_t stack = {.ss_sp = malloc(1 << 16), .ss_size = 1 << 16};
  REQUIRE(sigaltstack(&stack, NULL) == 0);
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGALRM};
  event.sigev_value.sival_ptr = malloc(30); // EXPECT: leaks.reachable.blocks=1
  timer_t timer;
  REQUIRE(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
}
// NOLINTEND(clang-analyzer-unix.Malloc)
