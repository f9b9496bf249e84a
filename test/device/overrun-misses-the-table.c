// A kernel writes 16 ints past the end of the last buffer, where the device would put the runtime's
// table. That must not harm the next launch, whose 16 writes to another buffer are all counted.
// RUN: %hip_c %s -o %t && %profile %S/Inputs/kernels.sh merged %t && %expect %t.prof
#include "hip_test.h"

enum { INTS = 1 << 16 };

int main(void) {
  void *other = device_bytes(64); // EXPECT: space=device device.writes=16
  int *last = device_bytes(INTS * sizeof *last);
  launch(FILL, last, NULL, INTS + 16);
  launch(FILL, other, NULL, 16);
  OK(hipFree(last));
  OK(hipFree(other));
}
