// 2,048 items read every 32nd int: each lane has a 64-byte segment to itself, where 16 could share
// one, so 2,048 segments stand for 128. Their writes are dense, and fill the first eighth of a
// buffer: 4 of its 32 bins get 512 each.
// RUN: %hip_c -fgpu-memprof-detail %s -o %t && %with detail %t && %expect %t.prof
#include "hip_test.h"

enum { N = 2048 };

int main(void) {
  // EXPECT-NEXT: space=device dispatch.0.segments=2048 dispatch.0.ideal_segments=128
  // EXPECT-NEXT: space=device device.heat.31=64 finding=uncoalesced finding!=overallocated
  void *wide = device_bytes(N * 32 * sizeof(int));
  // EXPECT-NEXT: space=device dispatch.0.segments=128 dispatch.0.ideal_segments=128
  // EXPECT-NEXT: space=device device.heat.3=512 device.heat.4=0
  // EXPECT-NEXT: space=device finding=overallocated finding!=uncoalesced
  void *roomy = device_bytes(N * 8 * sizeof(int));
  launch(STRIDED, wide, roomy, N);
  int first; // Unless something reads it, the advice is to remove it.
  OK(hipMemcpy(&first, roomy, sizeof first, hipMemcpyDeviceToHost));

  // A kernel that writes each byte once makes the set before it needless. One that leaves the last
  // int does not.
  void *whole = device_bytes(N * sizeof(int)); // EXPECT: space=device finding=dead-copy
  void *most = device_bytes(N * sizeof(int));  // EXPECT: space=device finding!=dead-copy
  OK(hipMemset(whole, 0, N * sizeof(int)));
  OK(hipMemset(most, 0, N * sizeof(int)));
  launch(FILL, whole, NULL, N);
  launch(FILL, most, NULL, N - 1);
}
