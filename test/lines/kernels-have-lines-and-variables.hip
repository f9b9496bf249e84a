// 1,024 work-items. Each tier gives the same lines, and so does a detail build. Variables are
// counted like buffers, and cost no tier.
// RUN: %hip_lean -O2 %s -o %t && %profile %t && %expect %t.prof && %expect %t.prof --prefix FIRST
// RUN: gpu-memprof lines --kernel blend %t.prof | FileCheck %s
// RUN: gpu-memprof export -f terse %t.prof | not grep __constant__
// RUN: env GPU_MEMPROF_OPTIONS=output=%t.prof:first_tier=2 %t && %expect %t.prof
// RUN: env GPU_MEMPROF_OPTIONS=output=%t.prof:first_tier=3 %t && %expect %t.prof
// RUN: %hip_lean -O2 -fgpu-memprof-detail %s -o %t && %profile %t && %expect %t.prof
// RUN: %hip_lean -O0 %s -o %t && %profile %t && %expect %t.prof
// RUN: gpu-memprof merge -o %t.merged %t.prof && rm %t && %expect %t.merged
// FIRST-PROFILE: dispatches.0.tier=formula leaks.definitely.bytes=0 peaks.device.bytes=8192
// FIRST-PROFILE: peaks.symbol.bytes=4116
#include "lean_hip.h"

// EXPECT-NEXT: space=symbol name=table bytes_allocated=4096 device.reads=1024 copied_in=4096
__device__ float table[1024];
// EXPECT-NEXT: space=symbol name=weights variable=weights copied_in=8 device.writes=0 leaks=absent
__attribute__((constant)) float weights[4];
__device__ int calls; // EXPECT: space=symbol name=calls copied_out=4 device.writes=1024

__device__ __attribute__((noinline)) void note_call(int *counter) {
  atomicAdd(counter, 1); // EXPECT-ACCESS: of=calls accesses=1024 reads=1024
}

// CHECK:      1,024 4.00 KiB [[#@LINE+5]] | float x = in[i];
// CHECK-NEXT: 1,024 4.00 KiB = device main {{.*}} in (float[1024])
// CHECK:      = symbol {{.*}}.hip:[[#]] weights
__global__ void blend(const float *in, float *out) {
  int i = blockIdx.x * 256 + threadIdx.x;
  float x = in[i]; // EXPECT-ACCESS: of=in reads=1024 bytes_read=4096 side=device
  if (i < 100)
    x *= in[i + 1];      // EXPECT-ACCESS: of=in reads=100
  x *= weights[1];       // EXPECT-ACCESS: of=weights reads=1024
  out[i] = x + table[i]; // EXPECT-ACCESS: of=out writes=1024 // EXPECT-ACCESS: of=table reads=1024
}

__global__ void count() {
  note_call(&calls);
}

int main() {
  static const float zeros[1024] = {};
  float *in, *out;
  (void)hipMalloc((void **)&in, sizeof zeros);  // EXPECT: space=device name=in device.reads=1124
  (void)hipMalloc((void **)&out, sizeof zeros); // EXPECT: space=device name=out
  (void)hipMemset(in, 0, sizeof zeros);
  (void)hipMemcpyToSymbol(table, zeros, sizeof zeros, 0, hipMemcpyHostToDevice);
  (void)hipMemcpyToSymbol(weights, zeros, 8, 4, hipMemcpyHostToDevice);
  blend<<<4, 256>>>(in, out);
  count<<<4, 256>>>();
  int seen = 0;
  (void)hipMemcpyFromSymbol(&seen, (const void *)&calls, sizeof seen, 0, hipMemcpyDeviceToHost);
  (void)hipFree(in);
  (void)hipFree(out);
  return seen == 1024 ? 0 : 1;
}
