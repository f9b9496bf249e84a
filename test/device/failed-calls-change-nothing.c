// A refused free leaves its buffer live and counted. A second free is refused too, and is a finding.
// RUN: %hip_c %s -o %t && %with merged %t && %expect %t.prof
// RUN: gpu-memprof report %t.prof | FileCheck %s
#include "hip_test.h"

// EXPECT-PROFILE: notes=2
// CHECK: Note: a GPU call failed, {{.* (hip|cuda)}}HostUnregister returned {{hip|cuda}}Error
// CHECK-NEXT: Note: a GPU call failed, {{.* (hip|cuda)}}Free returned {{hip|cuda}}ErrorInvalidValue (1)

int main(void) {
  void *kept =
      device_bytes(256); // EXPECT: space=device frees=1 device.writes=64 finding!=double-free
  for (int i = 0; i < 3; i++)
    REQUIRE(hipHostUnregister(kept) != hipSuccess);
  launch(FILL, kept, NULL, 64);

  void *twice = device_bytes(256); // EXPECT: space=device frees=1 finding=double-free
  OK(hipFree(twice));
  REQUIRE(hipFree(twice) == hipErrorInvalidValue && hipGetLastError() == hipErrorInvalidValue);
  OK(hipFree(kept));
}
