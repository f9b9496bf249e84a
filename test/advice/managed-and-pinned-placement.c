// Memory that one side uses, or that goes back and forth, and memory that is where it should be.
// RUN: %hip_c %s -o %t && %count %t && %expect %t.prof
// RUN: gpu-memprof advise %t.prof | FileCheck %s
// CHECK-DAG: warning: turns (int[1024]): 4.00 KiB of managed memory that went from a kernel to the host and back at least 8 times
// CHECK-DAG: call hipMemAdvise with hipMemAdviseSetPreferredLocation
// CHECK-DAG: allocate it with hipMalloc
// CHECK-DAG: allocate it with malloc or new
#include "../device/Inputs/hip_test.h"

enum { N = 1024, BYTES = N * sizeof(int) };

static int *managed(void) {
  void *buffer;
  OK(hipMallocManaged(&buffer, BYTES, hipMemAttachGlobal));
  return buffer;
}

static int *pinned(void) {
  void *buffer;
  OK(hipHostMalloc(&buffer, BYTES, 0));
  return buffer;
}

// The host is first watched at the second launch, so 10 launches show 8 trips.
static void take_turns(int *values, int is_prefetched) {
  for (int round = 0; round < 10; round++) {
    if (is_prefetched)
      OK(hipMemPrefetchAsync(values, BYTES, 0, NULL));
    launch(BUMP, values, NULL, N);
    OK(hipDeviceSynchronize());
    values[0]++;
  }
}

int main(void) {
  int *turns = managed(); // EXPECT: space=managed finding=placement
  take_turns(turns, 0);
  int *prefetched = managed(); // EXPECT: space=managed finding!=placement
  take_turns(prefetched, 1);

  int *devices = managed(); // EXPECT: space=managed finding=placement
  launch(BUMP, devices, NULL, N);
  int *hosts = pinned(); // EXPECT: space=pinned finding=placement
  hosts[0] = 1;
  int *nobodys = pinned(); // EXPECT: space=pinned finding=unused finding!=placement

  int *usual = managed(); // EXPECT: space=managed finding!=placement finding!=late-free
  int *table = pinned();  // EXPECT: space=pinned finding=placement
  usual[0] = table[0] = 1;
  for (int round = 0; round < 10; round++)
    launch(COPY, table, usual, N);
  OK(hipDeviceSynchronize());
  REQUIRE(usual[0] == 1);

  int *staging = pinned(); // EXPECT: space=pinned finding!=placement
  staging[0] = 1;
  OK(hipMemcpy(device_bytes(BYTES), staging, BYTES, hipMemcpyHostToDevice));
  (void)nobodys;
}
