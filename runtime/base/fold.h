// Chooses how to fold the offsets in a large block, whose type only the tools can find out.
#pragma once

#include "base/compiler.h"

// A divisor of `count`, at most `most`, with as many small divisors of its own as fit. If a block
// is an array, the size of its elements divides the block's, and so most likely this too. Lengths
// of arrays tend to be round, so 2 and 5 wait for the rarer factors.
static inline uint64_t fold_period(uint64_t count, uint64_t most) {
  static const uint8_t factors[] = {2, 2, 2,  3,  7,  11, 13, 2,  17, 19, 23, 29, 31, 5,
                                    2, 3, 37, 41, 43, 47, 53, 59, 61, 2,  5,  2,  2};
  if (count <= most)
    return max_u64(count, 1);
  uint64_t period = 1;
  for (size_t i = 0; i < COUNT_OF(factors); i++)
    if (count % (period * factors[i]) == 0 && period * factors[i] <= most)
      period *= factors[i];
  return period;
}
