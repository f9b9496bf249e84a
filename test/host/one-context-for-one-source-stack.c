// The loop is unrolled into four calls, which are four MIBs but one context of 4 * 16 bytes. A
// function that ends in a call to malloc stays on the stack.
// RUN: %build_c -O2 %s -o %t && %profile %t && %expect %t.prof
// RUN: %env_memprof_opts=print_text=1:print_terse=1 %profile %t 2>&1 | grep -c /1/16.00/ | grep -x 4
#include "check.h"

NOINLINE static void *wrapper(size_t bytes) {
  return malloc(bytes); // EXPECT: contexts=1 allocs=4 bytes_allocated=64 stack.1.function=wrapper
}

int main(void) {
#pragma clang loop unroll(full)
  for (int i = 0; i < 4; i++)
    free(wrapper(16));
}
