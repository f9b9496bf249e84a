// libc still takes the program for single-threaded, unshare() accepts it, and signals' actions read as
// their defaults.
// RUN: %build_c -O1 %s -o %t && %profile %t && %expect %t.prof
#define _GNU_SOURCE
#include "check.h"
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/single_threaded.h>

int main(void) {
  REQUIRE(__libc_single_threaded);
  REQUIRE(unshare(CLONE_THREAD) == 0 || errno == EPERM);
  struct sigaction action;
  REQUIRE(sigaction(SIGTERM, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
  REQUIRE(signal(SIGSEGV, SIG_IGN) == SIG_DFL && signal(SIGSEGV, SIG_DFL) == SIG_IGN);
  free(touch(malloc(1), 1)); // EXPECT: host.accesses=1
}
