// With 1 MiB buffers the peak is 5: `spare`, `before`, `after`, `work` and `kept`. The fix-its drop
// `spare`, free `before` ahead of `work`, and allocate `after` behind it, which leaves 2.
//
// RUN: rm -rf %t.dir && mkdir -p %t.dir/fixes && cp %s %t.dir/app.hip
// RUN: %hip_memprof -I%S %t.dir/app.hip -o %t && %profile %t
// RUN: gpu-memprof advise --export-fixes %t.dir/fixes/app.yaml %t.prof | FileCheck %s
// RUN: gpu-memprof export --format sarif %t.prof | %python %S/Inputs/apply_sarif.py >%t.sarif.hip
// RUN: clang-apply-replacements %t.dir/fixes && diff %t.sarif.hip %t.dir/app.hip
// RUN: %hip_memprof -I%S %t.dir/app.hip -o %t && %profile %t
// RUN: gpu-memprof export --format json %t.prof | %python -c \
// RUN:   'import json, sys; assert json.load(sys.stdin)["peaks"]["device"]["bytes"] == 2 << 20'
// REQUIRES: full-suite
#include "../device/Inputs/library.h"

#include <hip/hip_runtime.h>

#define CHECKED(call)                                                                              \
  do {                                                                                             \
    hipError_t status = (call);                                                                    \
    REQUIRE(status == hipSuccess);                                                                 \
  } while (0)

__global__ void bump(float *values, float *ignored) {
  values[blockIdx.x * blockDim.x + threadIdx.x] += 1;
}

static float *hidden;

int main() {
  const size_t n = 1 << 18, bytes = n * sizeof(float);
  static float host[n];
  float *spare, *before, *after, *work, *kept;
  // CHECK-DAG: app.hip:[[@LINE+1]]:{{[0-9]+}}: warning: spare (float[262144]): 1.00 MiB, never used [unused]
  CHECKED(hipMalloc(&spare, bytes));
  // CHECK-DAG: warning: after (float[262144]): 1.00 MiB, allocated 9 launches before its first use
  CHECKED(hipMalloc((void **)&after, bytes));
  // CHECK-DAG: warning: before (float[262144]): 1.00 MiB, held for 9 launches after its last use
  CHECKED(hipMalloc(&before, bytes));

  // Its address gets away, so no edit is safe.
  // CHECK-DAG: warning: kept (float[262144]): 1.00 MiB, never used
  CHECKED(hipMalloc(&kept, bytes));
  hidden = kept;

  // CHECK-DAG: app.hip:[[@LINE+1]]:3: note: fix-it: the next use overwrites this
  CHECKED(hipMemset(before, 0, bytes));
  CHECKED(hipMemcpy(before, host, bytes, hipMemcpyHostToDevice));
  bump<<<n / 256, 256>>>(before, spare);
  CHECKED(hipMalloc(&work, bytes));
  for (int step = 0; step < 8; ++step)
    bump<<<n / 256, 256>>>(work, nullptr);
  CHECKED(hipFree(work));
  bump<<<n / 256, 256>>>(after, nullptr);
  CHECKED(hipFree(spare));
  CHECKED(hipFree(before));
  CHECKED(hipFree(after));
  CHECKED(hipFree(kept));
}
// CHECK: 4 with a fix-it
// CHECK-NEXT: lowers the device peak from 5.00 MiB to 1.00 MiB; the fix-its alone, to 2.00 MiB.
