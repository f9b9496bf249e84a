// Thrust's transform, reduce, scan and sort give what the host's do, and are measured. Each has
// buffers of its own, of 20,000 ints: 80,000 bytes.
// REQUIRES: full-suite
// RUN: %cuda_cpu -O2 -Xcuda-ptxas -O0 -fgpu-memprof -w %s -o %t
// RUN: %profile %t && %expect %t.prof
// RUN: gpu-memprof dispatches --top 99 %t.prof | FileCheck %s --implicit-check-not 'not measured'
// CHECK: #0 thrust::transform
// CHECK: thrust::inclusive_scan
// CHECK: thrust::reduce
// CHECK: thrust::sort
#include "Inputs/cuda_test.h"

#include <algorithm>
#include <numeric>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <vector>

enum { N = 20000, BYTES = N * sizeof(int) };

static void require_equal(const int *on_device, const std::vector<int> &expected) {
  std::vector<int> got(N);
  OK(cudaMemcpy(got.data(), on_device, BYTES, cudaMemcpyDeviceToHost));
  REQUIRE(got == expected);
}

int main() {
  std::vector<int> values(N), expected(N);
  for (int i = 0; i < N; ++i)
    values[i] = i * 7919 % 10007 - 5000;
  int *mapped, *negated, *reduced, *scanned, *sums, *sorted, *bystander;
  OK(cudaMalloc(&mapped, BYTES));    // EXPECT: device.bytes_read=80000 device.bytes_written=0
  OK(cudaMalloc(&negated, BYTES));   // EXPECT: device.bytes_read=0 device.bytes_written=80000
  OK(cudaMalloc(&reduced, BYTES));   // EXPECT: device.bytes_read=80000 device.bytes_written=0
  OK(cudaMalloc(&scanned, BYTES));   // EXPECT: device.bytes_read>79999 device.bytes_written=0
  OK(cudaMalloc(&sums, BYTES));      // EXPECT: device.bytes_read=0 device.bytes_written=80000
  OK(cudaMalloc(&bystander, BYTES)); // EXPECT: device.reads=0 device.writes=0
  // The histogram reads it. Of the four passes, two read it and the other two write it.
  OK(cudaMalloc(&sorted, BYTES)); // EXPECT: device.bytes_read=240000 device.bytes_written=160000
  for (int *input : {mapped, reduced, scanned, sorted})
    OK(cudaMemcpy(input, values.data(), BYTES, cudaMemcpyHostToDevice));

  thrust::transform(thrust::device, mapped, mapped + N, negated, thrust::negate<int>());
  std::transform(values.begin(), values.end(), expected.begin(), std::negate<int>());
  require_equal(negated, expected);

  thrust::inclusive_scan(thrust::device, scanned, scanned + N, sums);
  std::partial_sum(values.begin(), values.end(), expected.begin());
  require_equal(sums, expected);

  REQUIRE(thrust::reduce(thrust::device, reduced, reduced + N) == expected.back());

  thrust::sort(thrust::device, sorted, sorted + N);
  std::sort(values.begin(), values.end());
  require_equal(sorted, values);
}
