// `second` is first used after the last call that uses `first`. They can share only if the two are in
// one stream, or the host waited in between for the device or for the first stream.
// RUN: %hip_c %s -o %t
// RUN: for how in same device first; do %with merged %t $how && %expect %t.prof || exit 1; done
// RUN: for how in none other; do %with merged %t $how && %expect %t.prof --prefix APART || exit 1; done
#include "../device/Inputs/hip_test.h"

#include <string.h>

int main(int argc, char **argv) {
  const char *how = argv[argc - 1];
  hipStream_t one, other;
  OK(hipStreamCreate(&one) | hipStreamCreate(&other));
  int *first = device_bytes(1 << 20);
  // APART-NEXT: space=device finding!=reusable
  int *second = device_bytes(1 << 20); // EXPECT: space=device finding=reusable
  launch_on(one, BUMP, first, NULL, 1024);
  if (!strcmp(how, "device"))
    OK(hipDeviceSynchronize());
  if (!strcmp(how, "first") || !strcmp(how, "other"))
    OK(hipStreamSynchronize(how[0] == 'f' ? one : other));
  launch_on(strcmp(how, "same") == 0 ? one : other, BUMP, second, NULL, 1024);
  OK(hipDeviceSynchronize() | hipFree(first) | hipFree(second));
}
