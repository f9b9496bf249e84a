// What the test programs share.
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

// Unlike assert, it ends the program without a signal, which some tests expect for other reasons.
#define REQUIRE(condition)                                                                         \
  ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), _Exit(70)))

// Makes exactly `count` accesses to the block, at any optimisation level.
static inline void *touch(void *block, long count) {
  REQUIRE(block);
  while (count--)
    *(volatile char *)block = 1;
  return block;
}
