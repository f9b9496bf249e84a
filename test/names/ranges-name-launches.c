// Two steps each launch once in "eos" and once outside it, and a last launch is in no range. Each
// launch reads and writes 1,024 ints. Our own calls, ROCTx's and NVTX's all say the same.
// RUN: %clang -shared -fPIC %S/Inputs/roctx.c -o %t.roctx.so
// RUN: %hip_c %s %S/Inputs/nvtx.c %t.roctx.so -o %t
// RUN: for api in roctx nvtx own; do %with merged %t $api && %expect %t.prof || exit 1; done
// RUN: gpu-memprof merge -o %t.merged %t.prof && %expect %t.merged
// EXPECT-PROFILE: dispatches=5 dispatches.0.label=eos dispatches.1.label=step dispatches.4.label=absent
// EXPECT-PROFILE: ranges=2 ranges.0.label=step ranges.0.count=2 ranges.1.label=eos ranges.1.count=2

// RUN: gpu-memprof dispatches --full-stacks --kernel eos %t.prof | FileCheck %s
// CHECK: 2 8.00 KiB 8.00 KiB {{.*}}"eos" bump
// CHECK: #0 "eos" bump
// CHECK: in step > eos
// CHECK: "density"
// RUN: gpu-memprof report %t.prof | grep ' 2 .* step > eos$'
// RUN: gpu-memprof export --format csv --per-buffer %t.prof | grep -c 'density.*,"eos","step > eos"$' | grep -x 2
// RUN: gpu-memprof export --format perfetto %t.prof | grep -o '"step > eos"' | count 2
// RUN: gpu-memprof export --format html %t.prof | grep -c 'eos\\" bump'
#include "../device/Inputs/hip_test.h"

#include <gpu_memprof.h>
#include <string.h>

int roctxRangePushA(const char *name), roctxRangePop(void);
void nvtx_push(const char *name), nvtx_pop(void);

static const char *api;
static int depth;

static void push(const char *name) {
  if (!strcmp(api, "own"))
    gpu_memprof_range_push(name);
  else if (!strcmp(api, "nvtx"))
    nvtx_push(name);
  else
    OK(roctxRangePushA(name) - depth++); // The library still answers.
}

static void pop(void) {
  if (!strcmp(api, "own"))
    gpu_memprof_range_pop();
  else if (!strcmp(api, "nvtx"))
    nvtx_pop();
  else
    OK(roctxRangePop() - --depth);
}

int main(int argc, char **argv) {
  api = argv[argc - 1];
  int *buffer = device_bytes(4096); // EXPECT: space=device contexts=1 device.reads=5120
  gpu_memprof_label(buffer, "density");
  for (int step = 0; step < 2; step++) {
    push("step");
    push("eos");
    launch_on(NULL, BUMP, buffer, NULL, 1024);
    pop();
    launch_on(NULL, BUMP, buffer, NULL, 1024);
    pop();
  }
  pop(); // One too many does nothing.
  launch_on(NULL, BUMP, buffer, NULL, 1024);
  OK(hipFree(buffer));
}
