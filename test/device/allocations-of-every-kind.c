// Each kind of allocation has its space and its size, and a kernel's 16 writes of 4 bytes count.
// RUN: %hip_c -Wno-deprecated-declarations %s -o %t && %count %t && %expect %t.prof
#include "hip_test.h"

static void *used(void *buffer) {
  launch(FILL, buffer, NULL, 16);
  return buffer;
}

int main(void) {
  void *p;
  // EXPECT-NEXT: space=device bytes_allocated=100 frees=1 device.writes=16 stack.0.function=hipMalloc
  OK(hipMalloc(&p, 100));
  OK(hipFree(used(p)));
  OK(hipExtMallocWithFlags(&p, 101, 0)); // EXPECT: space=device bytes_allocated=101 frees=1
  OK(hipFree(used(p)));
  OK(hipMallocAsync(&p, 102, NULL)); // EXPECT: space=device bytes_allocated=102 frees=1
  OK(hipFreeAsync(used(p), NULL));

  // EXPECT-NEXT: space=managed bytes_allocated=103 device.writes=16 host.accesses=1
  OK(hipMallocManaged(&p, 103, hipMemAttachGlobal));
  OK(hipDeviceSynchronize());
  *(volatile int *)p = 1;
  OK(hipFree(used(p)));
  OK(hipHostMalloc(&p, 104, 0)); // EXPECT: space=pinned device.writes=16 host.accesses=1 frees=1
  *(volatile int *)p = 1;
  OK(hipHostFree(used(p)));
  OK(hipMallocHost(&p, 105)); // EXPECT: space=pinned bytes_allocated=105 frees=1
  OK(hipFreeHost(used(p)));

  // The host's accesses stay with the block that malloc made.
  p = malloc(4096);                // EXPECT: space=host host.accesses=1 frees=1
  OK(hipHostRegister(p, 4096, 0)); // EXPECT: space=pinned device.writes=16 host=absent frees=1
  *(volatile int *)p = 1;
  OK(hipHostUnregister(used(p)));
  free(p);

  // Rows are padded to 256 bytes.
  size_t pitch;
  OK(hipMallocPitch(&p, &pitch, 100, 3)); // EXPECT: space=device bytes_allocated=768
  REQUIRE(pitch == 256);
  OK(hipFree(used(p)));
  hipPitchedPtr box;
  OK(hipMalloc3D(&box, (hipExtent){100, 3, 5})); // EXPECT: space=device bytes_allocated=3840
  OK(hipFree(used(box.ptr)));

  REQUIRE(hipMalloc(&p, (size_t)1 << 50) == hipErrorOutOfMemory); // EXPECT: space=device contexts=0
  REQUIRE(hipGetLastError() == hipErrorOutOfMemory);
  OK(hipMalloc(&p, 0)); // EXPECT: space=device contexts=0

  OK(hipMalloc(&p, 106)); // EXPECT: space=device frees=1 finding=double-free
  OK(hipFree(p));
  REQUIRE(hipFree(p) != hipSuccess);

  // A reset frees everything, the profiler's own tables too.
  used(device_bytes(107)); // EXPECT: space=device frees=1 device.writes=16
  OK(hipDeviceReset());
  used(device_bytes(108)); // EXPECT: space=device frees=0 device.writes=16
}
