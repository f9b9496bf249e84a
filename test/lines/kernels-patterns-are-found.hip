// 128 waves of 64. In `weigh` each lane has a 64-byte segment to itself, where 4 would do for a wave.
// A column of a 32 x 32 tile lies in one bank, so each half of a wave takes 32 passes; with rows of 33
// it takes one. `smooth` reads each float of 8,193 twice, but for the two at the ends.
// RUN: %hip_lean -O2 -fgpu-memprof-detail %s -o %t && %profile %t && %expect %t.prof
// RUN: gpu-memprof advise %t.prof | FileCheck %s
// RUN: gpu-memprof dispatches --kernel turn %t.prof | FileCheck %s --check-prefix SHARED
// RUN: gpu-memprof export -f sarif %t.prof | FileCheck %s --check-prefix SARIF
// SHARED:      launches read written shared
// SHARED-NEXT: 1 0 B 32.0 KiB 128 KiB
#include "lean_hip.h"

struct Star {
  float mass;
  char name[60];
};

// CHECK-DAG: :[[#@LINE+4]]:{{.*}} 8,192 segments of 64 bytes where 512 would do: neighbouring lanes read with a stride of 64 bytes [uncoalesced]
// SARIF: "ruleId":"uncoalesced"{{[^]]*}}]{{[^]]*}}"locations":{{[^]]*}}"startLine":[[#@LINE+3]],
__global__ void weigh(const Star *stars, float *out) {
  int i = blockIdx.x * 1024 + threadIdx.x;
  float mass = stars[i].mass; // EXPECT-ACCESS: of=stars stride_bytes=64 finding=uncoalesced
  out[i] = mass; // EXPECT-ACCESS: of=out segments=512 ideal_segments=512 finding!=uncoalesced
}

// CHECK-DAG: 8,192 passes through the 32 banks where 256 would do: neighbouring lanes read with a stride of 128 bytes
// CHECK-DAG: pad each row by one element
__global__ void turn(float *out) {
  __shared__ float square[32][32]; // EXPECT: space=shared name=square device.writes=8192
  __shared__ float padded[32][33]; // EXPECT: space=shared name=padded finding!=bank-conflict
  int x = threadIdx.x % 32, y = threadIdx.x / 32;
  square[y][x] = (float)x; // EXPECT-ACCESS: of=square bank_passes=256 finding!=bank-conflict
  padded[y][x] = (float)y;
  __syncthreads();
  float a = square[x][y]; // EXPECT-ACCESS: of=square bank_passes=8192 finding=bank-conflict
  float b = padded[x][y]; // EXPECT-ACCESS: of=padded bank_passes=256 ideal_bank_passes=256
  out[blockIdx.x * 1024 + threadIdx.x] = a + b;
}

// CHECK-DAG: :[[#@LINE+6]]: note: it happened here
__global__ void overrun(float *out, int last) {
  __shared__ float fixed[64];      // EXPECT: space=shared finding=invalid-write device.writes=63
  extern __shared__ float given[]; // Its size comes with the launch.
  given[threadIdx.x] = 1;
  __syncthreads();
  fixed[threadIdx.x + last] = given[63 - threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = fixed[threadIdx.x / 2 + 1];
}

__global__ void smooth(const float *in, float *out) {
  int i = blockIdx.x * 1024 + threadIdx.x;
  out[i] = ((const volatile float *)in)[i] + in[i + 1];
}

int main() {
  Star *stars;
  float *out, *line;
  // EXPECT-NEXT: space=device name=stars type=Star field.mass.reads=8192 field.name.reads=0
  // EXPECT-NEXT: space=device finding=cold-field dispatch.0.distinct_bytes=32768
  (void)hipMalloc((void **)&stars, 8192 * sizeof *stars);
  (void)hipMalloc((void **)&out, 8192 * sizeof *out); // EXPECT: space=device name=out
  // EXPECT-NEXT: space=device dispatch.3.bytes_read=65536 dispatch.3.distinct_bytes=32772
  (void)hipMalloc((void **)&line, 8200 * sizeof *line);
  (void)hipMemset(stars, 0, 8192 * sizeof *stars);
  (void)hipMemset(line, 0, 8200 * sizeof *line);
  weigh<<<8, 1024>>>(stars, out);
  turn<<<8, 1024>>>(out);
  overrun<<<1, 64, 64 * sizeof(float)>>>(out, 1);
  smooth<<<8, 1024>>>(line, out);
  float first;
  (void)hipMemcpy(&first, out, sizeof first, hipMemcpyDeviceToHost);
  for (void *buffer : (void *[]){stars, out, line})
    (void)hipFree(buffer);
}
