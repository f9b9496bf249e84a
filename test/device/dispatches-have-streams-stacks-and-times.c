// Streams are numbered by their first launch, and one that is destroyed does not hand its number on.
// There are 4 + 200 launches, which is more than one record of times holds.
// RUN: %hip_c %s -o %t && %with merged %t && %expect %t.prof
// RUN: gpu-memprof merge -o %t.merged %t.prof && %expect %t.merged
// RUN: gpu-memprof dispatches --stacks --top 2 %t.prof | FileCheck %s
// RUN: gpu-memprof export -f csv %t.prof | %python %S/../cli/Inputs/columns.py Stream_ID \
// RUN:   Scratch_Per_Workitem Arch_VGPR SGPR Launch_Site Start_Timestamp | FileCheck %s --check-prefix CSV
// RUN: gpu-memprof export -f perfetto %t.prof | %python %S/../export/Inputs/trace_events.py \
// RUN:   | FileCheck %s --check-prefix TRACE
#include "hip_test.h"

// EXPECT-PROFILE: dispatches=204 dispatches.0.stream=0 dispatches.1.stream=1 dispatches.2.stream=2
// EXPECT-PROFILE: dispatches.3.stream=3 dispatches.203.stream=2 dispatches.0.duration_ns>0
// EXPECT-PROFILE: dispatches.203.duration_ns>0 dispatches.0.gb_per_second>0
// EXPECT-PROFILE: dispatches.0.stack.0.function=hipLaunchKernel dispatches.0.registers=absent

// CSV: 0|0|||launch_on library.hip:{{[0-9]+}}|{{[1-9][0-9]*$}}
// CSV-NEXT: 1|0|||launch_on

// TRACE: track device 0, stream 0 runs fill{{$}}
// TRACE: track device 0, stream 1 runs bump{{$}}
// TRACE: track device 0, stream 2 runs copy fill fill
// TRACE: track device 0, stream 3 runs fill{{$}}

int main(void) {
  void *a = device_bytes(256), *b = device_bytes(256);
  hipStream_t first, second;
  OK(hipStreamCreate(&first));
  // CHECK: #0 fill grid 64, work-group 64, device 0, stream 0, at {{.*}}, ran {{.*}} GB/s
  // CHECK: main {{.*}}.c:[[@LINE+1]]
  launch(FILL, a, NULL, 64);
  // CHECK: #1 bump {{.*}} stream 1
  // CHECK: main {{.*}}.c:[[@LINE+1]]
  launch_on(first, BUMP, a, NULL, 64);
  OK(hipStreamSynchronize(first));
  OK(hipStreamDestroy(first));

  OK(hipStreamCreate(&second));
  launch_on(second, COPY, a, b, 64);
  OK(hipStreamSynchronize(second));
  launch_on(hipStreamPerThread, FILL, a, NULL, 64);
  for (int i = 0; i < 200; i++)
    launch_on(second, FILL, b, NULL, 64);
  OK(hipDeviceSynchronize());
}
