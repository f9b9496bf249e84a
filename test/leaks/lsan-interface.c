// LeakSanitizer itself finds the same 11 bytes in this program.
// RUN: echo leak:from_file >%t.supp && %build_c %s -o %t
// RUN: env LSAN_OPTIONS=suppressions=%t.supp:report_objects=1 %profile %t 2>&1 | count 0
// RUN: %expect %t.prof
// RUN: %clang -g -fsanitize=leak -I%inputs %s -o %t.lsan
// RUN: not env LSAN_OPTIONS=suppressions=%t.supp %t.lsan 2>&1 | grep 'SUMMARY.* 11 byte(s) leaked in 1 '
// EXPECT-PROFILE: leaks.definitely.bytes=11 leaks.indirectly.bytes=0 leaks.suppressed.bytes=137
#include "check.h"

#include <sanitizer/lsan_interface.h>

// NOLINTBEGIN(clang-analyzer-unix.Malloc)
static void *volatile sink;

const char *__lsan_default_suppressions(void) {
  return "# Ours\nleak:built_in\n";
}

static void built_in(void *child) {
  sink = calloc(1, 100);
  *(void **)sink = child;
}

static void from_file(void) {
  sink = malloc(30);
}

static void ignore(void) {
  sink = calloc(1, 200); // EXPECT: leaks.reachable.blocks=1
  __lsan_ignore_object((char *)sink + 5);
  *(void **)sink = malloc(300); // EXPECT: leaks.reachable.blocks=1
  __lsan_disable();
  __lsan_disable();
  __lsan_enable();
  sink = malloc(400); // EXPECT: leaks.reachable.blocks=1
  __lsan_enable();
  sink = NULL;
}

static void lose(void) {
  sink = malloc(11); // EXPECT: finding=leak
  built_in(malloc(7));
  from_file();
  sink = NULL;
}

static void wipe_stack(void) {
  volatile char junk[8192];
  for (size_t i = 0; i < sizeof junk; i++)
    junk[i] = 0;
}

int main(void) {
  ignore();
  REQUIRE(!__lsan_do_recoverable_leak_check());
  lose();
  wipe_stack();
  REQUIRE(__lsan_do_recoverable_leak_check());
  __lsan_do_leak_check();
  sink = malloc(500); // EXPECT: finding!=leak
  sink = NULL;
}
// NOLINTEND(clang-analyzer-unix.Malloc)
