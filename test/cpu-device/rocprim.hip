// rocPRIM's reduce, scan and radix sort give the same results as the standard library's.
// REQUIRES: full-suite
// RUN: %hip_cpu -O2 %s -o %t && %t
#include "Inputs/expect.h"

#include <rocprim/device/device_radix_sort.hpp>
#include <rocprim/device/device_reduce.hpp>
#include <rocprim/device/device_scan.hpp>

#include <algorithm>
#include <numeric>
#include <vector>

// rocPRIM is called once for the size of its scratch memory, and again to do the work.
template <typename Call> static void with_scratch(Call call) {
  size_t bytes = 0;
  void *scratch = nullptr;
  OK(call(scratch, bytes));
  OK(hipMalloc(&scratch, bytes));
  OK(call(scratch, bytes));
  OK(hipFree(scratch));
}

int main() {
  // The sort has one method for a single group, one for up to 2^20 keys, and one for more.
  for (size_t n : {100, 50000, 1100000}) {
    unsigned *in = zeros<unsigned>(n), *out = zeros<unsigned>(n);
    for (size_t i = 0; i < n; ++i)
      in[i] = i * i * 2654435761u >> 7;
    std::vector<unsigned> wanted(n);
    std::partial_sum(in, in + n, wanted.begin());

    with_scratch([&](void *scratch, size_t &bytes) {
      return rocprim::reduce(scratch, bytes, in, out, n, rocprim::plus<unsigned>());
    });
    EXPECT(*out == wanted.back());

    with_scratch([&](void *scratch, size_t &bytes) {
      return rocprim::inclusive_scan(scratch, bytes, in, out, n, rocprim::plus<unsigned>());
    });
    EXPECT(std::equal(out, out + n, wanted.begin()));

    with_scratch([&](void *scratch, size_t &bytes) {
      return rocprim::radix_sort_keys(scratch, bytes, in, out, n);
    });
    std::sort(in, in + n);
    EXPECT(std::equal(out, out + n, in));
  }
}
