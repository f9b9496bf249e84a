// Buffers of 4 KiB that are held too long, beside those that just escape each finding. "Long" is 8
// launches, and 16 for a gap.
// RUN: %hip_c %s -o %t && %count %t && %expect %t.prof
#include "../device/Inputs/hip_test.h"

enum { N = 1024, BYTES = N * sizeof(int) };

static void *busy;

static void pass_time(int launches) {
  while (launches--)
    launch(BUMP, busy, NULL, N);
}

static void use(void *buffer) {
  launch(BUMP, buffer, NULL, N);
}

int main(void) {
  busy = device_bytes(BYTES); // EXPECT: space=device finding!=early-alloc finding!=idle

  void *early = device_bytes(BYTES); // EXPECT: space=device finding=early-alloc finding!=late-free
  pass_time(8);
  use(early);
  pass_time(7);
  OK(hipFree(early));

  void *late = device_bytes(BYTES); // EXPECT: space=device finding=late-free finding!=early-alloc
  pass_time(7);
  use(late);
  pass_time(8);
  OK(hipFree(late));

  void *idle = device_bytes(BYTES); // EXPECT: space=device finding=idle
  use(idle);
  pass_time(16);
  use(idle);
  OK(hipFree(idle));

  // A copy is a use too.
  static char host[BYTES];
  void *copied = device_bytes(BYTES); // EXPECT: space=device finding!=idle finding!=never-read
  launch(FILL, copied, NULL, N);
  pass_time(15);
  OK(hipMemcpy(host, copied, BYTES, hipMemcpyDeviceToHost));
  pass_time(15);
  launch(FILL, copied, NULL, N);
  OK(hipFree(copied));

  // What is said of a line must hold for each of its buffers.
  for (int i = 0; i < 2; i++) {
    void *mixed = device_bytes(BYTES); // EXPECT: space=device finding!=early-alloc finding!=unused
    pass_time(i ? 0 : 8);
    use(mixed);
    OK(hipFree(mixed));
  }

  // 8 launches read 4 ints each: 128 bytes of 4,096, which is under a sixteenth.
  void *cold = device_bytes(BYTES); // EXPECT: space=device finding=cold
  for (int i = 0; i < 8; i++)
    launch(COPY, cold, busy, 4);
  OK(hipFree(cold));

  for (int i = 0; i < 16; i++) {
    void *brief = device_bytes(BYTES); // EXPECT: space=device finding=churn
    use(brief);
    OK(hipFree(brief));
  }
  OK(hipFree(busy));
}
