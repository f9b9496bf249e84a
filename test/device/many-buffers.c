// The table grows from 1 buffer to 3,000, with a launch after every 100th. Each writes 16 ints of
// the first buffer and of the newest: 30 * 16 = 480.
// RUN: %hip_c %s -o %t && %count %t && %expect %t.prof
#include "hip_test.h"

int main(void) {
  void *first = device_bytes(64); // EXPECT: space=device device.reads=480
  for (int i = 1; i <= 3000; i++) {
    void *newest = device_bytes(64); // EXPECT: space=device allocs=3000 device.writes=480
    if (i % 100 == 0)
      launch(COPY, first, newest, 16);
  }
}
