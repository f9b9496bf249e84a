// rocThrust and hipCUB sort, scan and reduce as the standard library does, and their buffers are
// reported at the lines here.
// REQUIRES: !hip-5
// RUN: %hip_cpu -fgpu-memprof -O2 %s -o %t && %profile %t && %expect %t.prof
// RUN: gpu-memprof report --space device %t.prof | FileCheck %s --implicit-check-not=.h: --implicit-check-not=.inl:
#include "expect.h"

#if HIP_VERSION_MAJOR >= 6
#include <hipcub/device/device_radix_sort.hpp>
#include <hipcub/device/device_reduce.hpp>
#include <hipcub/device/device_scan.hpp>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <algorithm>
#include <numeric>
#include <vector>

// 200,000 bytes, and many groups for each algorithm.
constexpr int count = 50000;

struct Answers {
  std::vector<unsigned> input, sums, sorted;
};

static bool holds(const unsigned *on_device, const std::vector<unsigned> &wanted) {
  std::vector<unsigned> found(count);
  OK(hipMemcpy(found.data(), on_device, count * sizeof(unsigned), hipMemcpyDeviceToHost));
  return found == wanted;
}

static void check_thrust(const Answers &answers) {
  // CHECK-DAG: check_thrust thrust-and-hipcub.hip:[[@LINE+2]]
  // EXPECT-NEXT: space=device bytes_allocated=200000
  thrust::device_vector<unsigned> keys(answers.input);
  // CHECK-DAG: check_thrust thrust-and-hipcub.hip:[[@LINE+2]]
  // It is filled once and scanned into once.
  thrust::device_vector<unsigned> sums(count); // EXPECT: space=device device.bytes_written=400000
  EXPECT(thrust::reduce(keys.begin(), keys.end()) == answers.sums.back());
  thrust::inclusive_scan(keys.begin(), keys.end(), sums.begin());
  EXPECT(holds(sums.data().get(), answers.sums));
  thrust::sort(keys.begin(), keys.end());
  EXPECT(holds(keys.data().get(), answers.sorted));
}

// hipCUB is called once for the size of its scratch memory, and again to do the work.
template <typename Call> static void with_scratch(Call call) {
  size_t bytes = 0;
  void *scratch = nullptr;
  OK(call(scratch, bytes));
  OK(hipMalloc(&scratch, bytes));
  OK(call(scratch, bytes));
  OK(hipFree(scratch));
}

static void check_hipcub(const Answers &answers) {
  unsigned *in, *out, *total = zeros<unsigned>(1);
  // Each of the three reads it once, and each work-item of a last group may read one value as padding.
  // CHECK-DAG: check_hipcub thrust-and-hipcub.hip:[[@LINE+2]]
  // EXPECT-NEXT: device.bytes_read>=600000 device.bytes_read<=604096 device.bytes_written=0
  OK(hipMalloc(&in, count * sizeof *in));
  OK(hipMalloc(&out, count * sizeof *out));
  OK(hipMemcpy(in, answers.input.data(), count * sizeof *in, hipMemcpyHostToDevice));
  with_scratch([&](void *scratch, size_t &bytes) {
    return hipcub::DeviceReduce::Sum(scratch, bytes, in, total, count);
  });
  EXPECT(*total == answers.sums.back());
  with_scratch([&](void *scratch, size_t &bytes) {
    return hipcub::DeviceScan::InclusiveSum(scratch, bytes, in, out, count);
  });
  EXPECT(holds(out, answers.sums));
  with_scratch([&](void *scratch, size_t &bytes) {
    return hipcub::DeviceRadixSort::SortKeys(scratch, bytes, in, out, count);
  });
  EXPECT(holds(out, answers.sorted));
  OK(hipFree(in));
  OK(hipFree(out));
  OK(hipFree(total));
}

int main() {
  Answers answers;
  for (unsigned i = 0; i < count; ++i)
    answers.input.push_back(i * i * 2654435761u >> 7);
  answers.sums = answers.sorted = answers.input;
  std::partial_sum(answers.input.begin(), answers.input.end(), answers.sums.begin());
  std::sort(answers.sorted.begin(), answers.sorted.end());
  check_thrust(answers);
  check_hipcub(answers);
}
#endif
