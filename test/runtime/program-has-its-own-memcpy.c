// The program's own memcpy, strlen and clock_gettime are called by the program alone, also while the
// profile is being written. Its copy of 20 bytes is 20 stores.
// RUN: %build_c -O0 %s -o %t && env GPU_MEMPROF_OPTIONS=output=%t.prof:checkpoint_ms=1 %t
// RUN: %expect %t.prof
#include "check.h"
#include <time.h>
#include <unistd.h>

static int calls;

void *memcpy(void *to, const void *from, size_t bytes) {
  for (calls++; bytes--;)
    ((char *)to)[bytes] = ((const char *)from)[bytes];
  return to;
}

size_t strlen(const char *text) {
  size_t length = 0;
  for (calls++; text[length];)
    length++;
  return length;
}

int clock_gettime(clockid_t clock, struct timespec *now) {
  calls++;
  *now = (struct timespec){0};
  return 0;
}

int main(void) {
  const char *text = "nineteen letters...";
  free(memcpy(malloc(20), text, strlen(text) + 1)); // EXPECT: host.accesses=20
  usleep(20000);
  REQUIRE(calls == 2);
}
