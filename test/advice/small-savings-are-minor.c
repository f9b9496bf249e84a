// The peak is 2 MiB + 4 KiB. Freeing `early` sooner lowers it by 1 MiB. `late` is held for 8 launches
// after its last use too, but those come after the peak; and `spare` is under 1% of the peak.
// RUN: %hip_c %s -o %t && %with merged %t && %expect %t.prof
// EXPECT-PROFILE: findings=3 findings.0.peak_saving=1048576 findings.0.minor=absent
// EXPECT-PROFILE: findings.1.kind=unused findings.1.minor=true findings.2.minor=true
#include "../device/Inputs/hip_test.h"

int main(void) {
  void *counter = device_bytes(256);
  void *spare = device_bytes(3840);    // EXPECT: space=device finding=unused
  void *early = device_bytes(1 << 20); // EXPECT: space=device finding=late-free
  launch(BUMP, early, NULL, 1 << 18);
  for (int i = 0; i < 8; i++)
    launch(BUMP, counter, NULL, 64);
  void *late = device_bytes(1 << 20); // EXPECT: space=device finding=late-free
  launch(BUMP, late, NULL, 1 << 18);
  for (int i = 0; i < 8; i++)
    launch(BUMP, counter, NULL, 64);
  OK(hipFree(early) | hipFree(late) | hipFree(spare) | hipFree(counter));
}
