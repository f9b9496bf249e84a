// A copy is dead only if all of it is overwritten before any of it is read.
// RUN: %hip_c %s -o %t && %count %t && %expect %t.prof
#include "../device/Inputs/hip_test.h"

enum { N = 1024, BYTES = N * sizeof(int) };

static char host[BYTES];

static void upload(char *buffer, size_t offset, size_t bytes) {
  OK(hipMemcpy(buffer + offset, host, bytes, hipMemcpyHostToDevice));
}

int main(void) {
  char *twice = device_bytes(BYTES); // EXPECT: space=device finding=dead-copy
  upload(twice, 1024, 2048);
  upload(twice, 0, BYTES);

  char *halves = device_bytes(BYTES); // EXPECT: space=device finding!=dead-copy
  upload(halves, 0, BYTES / 2);
  upload(halves, BYTES / 2, BYTES / 2);

  char *patched = device_bytes(BYTES); // EXPECT: space=device finding!=dead-copy
  OK(hipMemset(patched, 0, BYTES));
  upload(patched, 0, BYTES - 1);

  char *peeked = device_bytes(BYTES); // EXPECT: space=device finding!=dead-copy
  upload(peeked, 0, BYTES);
  OK(hipMemcpy(host, peeked + 100, 1, hipMemcpyDeviceToHost));
  upload(peeked, 0, BYTES);

  char *summed = device_bytes(BYTES); // EXPECT: space=device finding!=dead-copy
  OK(hipMemset(summed, 0, BYTES));
  launch(BUMP, summed, NULL, 1);
  OK(hipMemset(summed, 0, BYTES));

  // The padding between the rows is not overwritten.
  char *padded = device_bytes(BYTES); // EXPECT: space=device finding!=dead-copy
  OK(hipMemset(padded, 0, BYTES - 56));
  OK(hipMemcpy2D(padded, 256, host, 200, 200, 16, hipMemcpyHostToDevice));

  // The host may read managed memory at any time.
  char *managed;
  OK(hipMallocManaged((void **)&managed, BYTES, 1)); // EXPECT: space=managed finding!=dead-copy
  upload(managed, 0, BYTES);
  host[0] = managed[0];
  upload(managed, 0, BYTES);
}
