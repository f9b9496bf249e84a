// Any build sees a kernel only read a new buffer. A detail build also sees a read come before the
// launch's own write, and a kernel cover what another wrote.
// RUN: %hip_lean -O2 %s -o %t && %profile %t && %expect %t.prof && %expect %t.prof --prefix PLAIN
// RUN: %hip_lean -O2 -fgpu-memprof-detail %s -o %t && %profile %t && %expect %t.prof
// RUN: %expect %t.prof --prefix DETAIL
#include "lean_hip.h"

__global__ void fill(int *to) {
  to[threadIdx.x] = 1; // DETAIL-ACCESS: of=twice finding=dead-copy
}

__global__ void copy(const int *from, int *to) {
  to[threadIdx.x] = from[threadIdx.x]; // EXPECT-ACCESS: of=fresh finding=uninitialised-read
}

__global__ void increase(int *at) {
  at[threadIdx.x] += 1; // DETAIL-ACCESS: of=summed finding=uninitialised-read
}

__global__ void stage(volatile int *scratch, int *to) {
  scratch[threadIdx.x] = 1;
  __syncthreads();
  to[threadIdx.x] = scratch[1023 - threadIdx.x];
}

static int *ints() {
  void *buffer = nullptr;
  (void)hipMalloc(&buffer, 1024 * sizeof(int));
  return (int *)buffer;
}

static void read_and_free(int *buffer) {
  static int on_host[1024];
  (void)hipMemcpy(on_host, buffer, sizeof on_host, hipMemcpyDeviceToHost);
  (void)hipFree(buffer);
}

int main() {
  int *out = ints();     // EXPECT: space=device finding!=uninitialised-read
  int *fresh = ints();   // EXPECT: space=device name=fresh
  int *filled = ints();  // EXPECT: space=device finding!=uninitialised-read finding!=dead-copy
  int *scratch = ints(); // EXPECT: space=device finding!=uninitialised-read
  // PLAIN-NEXT: space=device finding!=uninitialised-read
  int *summed = ints(); // DETAIL: space=device name=summed
  // PLAIN-NEXT: space=device finding!=dead-copy
  int *twice = ints(); // DETAIL: space=device name=twice
  int *half = ints();  // EXPECT: space=device finding!=dead-copy
  int *set = ints();   // EXPECT: space=device finding=dead-copy

  copy<<<1, 1024>>>(fresh, out);
  fill<<<1, 1024>>>(filled);
  copy<<<1, 1024>>>(filled, out);
  fill<<<1, 1024>>>(filled);
  stage<<<1, 1024>>>(scratch, out);
  increase<<<1, 1024>>>(summed);
  fill<<<1, 1024>>>(twice);
  copy<<<1, 1024>>>(filled, twice);
  fill<<<1, 1024>>>(half);
  fill<<<1, 512>>>(half);
  fill<<<1, 1024>>>(set);
  (void)hipMemset(set, 0, 1024 * sizeof(int));
  for (int *buffer : (int *[]){out, fresh, filled, scratch, summed, twice, half, set})
    read_and_free(buffer);
}
