// The library behind fake_clock.h. It is built with the flag, or the program would not count as
// wholly instrumented.
#include "fake_clock.h"

#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// One round of the writer reads the clock about ten times at most.
enum { READINGS_OF_TWO_ROUNDS = 24 };

static atomic_long fake_ms = 1000, writer_readings;

// The writer thread calls it, and cannot run instrumented code.
__attribute__((disable_sanitizer_instrumentation)) int clock_gettime(clockid_t clock,
                                                                     struct timespec *now) {
  if (clock != CLOCK_MONOTONIC)
    return (int)syscall(SYS_clock_gettime, clock, now);
  long ms = fake_ms;
  *now = (struct timespec){ms / 1000, ms % 1000 * 1000000};
  if (syscall(SYS_gettid) != getpid())
    writer_readings++;
  return 0;
}

void move_clock(long ms) {
  fake_ms += ms;
}

void advance_clock(long ms) {
  move_clock(ms);
  for (long start = writer_readings; writer_readings < start + READINGS_OF_TWO_ROUNDS;)
    usleep(1000);
}
