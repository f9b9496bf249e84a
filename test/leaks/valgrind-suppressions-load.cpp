// Memcheck, given the same file, suppresses the same 100 + 20 + 5 bytes and leaves 3.
// RUN: %clangxx -gdwarf-4 %s -o %t && gpu-memprof run -q -o %t.prof %t
// RUN: %expect %t.prof -- --suppressions %S/Inputs/memcheck.supp
// RUN: valgrind --leak-check=full --suppressions=%S/Inputs/memcheck.supp %t 2>&1 | FileCheck %s
// EXPECT-PROFILE: leaks.definitely.bytes=3 leaks.suppressed.bytes=125
// CHECK: definitely lost: 3 bytes
// CHECK: suppressed: 125 bytes

// RUN: head -13 %S/Inputs/memcheck.supp >%t.bad
// RUN: not gpu-memprof leaks --suppressions %t.bad %t.prof 2>&1 | grep 'bad:13: the rule is not closed'
// RUN: sed s/definite/lost/ %S/Inputs/memcheck.supp >%t.bad
// RUN: not gpu-memprof leaks --suppressions %t.bad %t.prof 2>&1 | grep 'bad:11: expected definite,'
#include <cstdlib>
#include <cstring>

static void *volatile sink;

static void array() {
  sink = new char[100];
}

static void inner() {
  sink = malloc(20);
}

static void outer() {
  inner();
}

int main() {
  array();
  outer();
  sink = strdup("four");
  sink = malloc(3);
  sink = nullptr;
}
