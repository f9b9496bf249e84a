// Copies and sets are bytes in and out, and no accesses. Each call moves another power of two, or
// a product that is worked out beside it.
// RUN: %hip_c %s -o %t && %with merged %t && %expect %t.prof
#include "hip_test.h"

#include <gpu_memprof.h>

int main(void) {
  static char host[4096];
  hipStream_t stream;
  OK(hipStreamCreate(&stream));

  // 1 + 2 + 4 + 8 + 16 in, and 32 + 64 + 128 out.
  char *a = device_bytes(4096); // EXPECT: space=device copied_in=31 copied_out=224 device.reads=0
  OK(hipMemcpy(a, host, 1, hipMemcpyHostToDevice));
  OK(hipMemcpyAsync(a + 100, host, 2, hipMemcpyDefault, stream));
  OK(hipMemcpyWithStream(a, host, 4, hipMemcpyHostToDevice, stream));
  OK(hipMemcpyHtoD(a, host, 8));
  OK(hipMemcpyHtoDAsync(a, host, 16, stream));
  OK(hipMemcpy(host, a, 32, hipMemcpyDeviceToHost));
  OK(hipMemcpyDtoH(host, a, 64));
  OK(hipMemcpyDtoHAsync(host, a, 128, stream));
  REQUIRE(hipMemcpy(a, NULL, 256, hipMemcpyHostToDevice) != hipSuccess);

  char *from = device_bytes(4096); // EXPECT: space=device copied_in=0 copied_out=15
  char *to = device_bytes(4096);   // EXPECT: space=device copied_in=15 copied_out=0
  OK(hipMemcpyDtoD(to, from, 1));
  OK(hipMemcpyDtoDAsync(to, from, 2, stream));
  OK(hipMemcpyPeer(to, 0, from, 0, 4));
  OK(hipMemcpyPeerAsync(to, 0, from, 0, 8, stream));

  // 1 + 2 + 4 + 2 * 4 + 4 * 4 + 4 * 8 + 8 * 8 + 8 * 4 * 4
  char *set = device_bytes(4096); // EXPECT: space=device copied_in=255
  OK(hipMemset(set, 0, 1));
  OK(hipMemsetAsync(set, 0, 2, stream));
  OK(hipMemsetD8(set, 0, 4));
  OK(hipMemsetD16(set, 0, 4));
  OK(hipMemsetD32(set, 0, 4));
  OK(hipMemsetD32Async(set, 0, 8, stream));
  OK(hipMemset2D(set, 256, 0, 8, 8));
  OK(hipMemset3D((hipPitchedPtr){set, 256, 8, 4}, 0, (hipExtent){8, 4, 4}));

  // 10 * 3 in, and 5 * 2 * 2 out: the padding is not copied.
  char *rows = device_bytes(4096); // EXPECT: space=device copied_in=30 copied_out=20
  OK(hipMemcpy2D(rows, 256, host, 10, 10, 3, hipMemcpyHostToDevice));
  OK(hipMemcpy3D(&(hipMemcpy3DParms){.srcPtr = {rows, 256, 10, 3},
                                     .srcPos = {1, 1, 1},
                                     .dstPtr = {host, 5, 5, 2},
                                     .extent = {5, 2, 2},
                                     .kind = hipMemcpyDeviceToHost}));

  // Bytes 50 to 349 reach 100 of the first sub-block and 50 of the second.
  char *arena = device_bytes(4096);                  // EXPECT: space=device copied_in=300
  gpu_memprof_pool_alloc("arena", arena + 100, 100); // EXPECT: space=pool copied_in=100
  gpu_memprof_pool_alloc("arena", arena + 300, 100); // EXPECT: space=pool copied_in=50
  OK(hipMemset(arena + 50, 0, 300));

  // What the driver does with pinned memory is a copy, and no access by the host.
  void *pinned;
  OK(hipHostMalloc(&pinned, 64, 0)); // EXPECT: space=pinned copied_in=64 host.accesses=0
  OK(hipMemcpy(pinned, device_bytes(64), 64, hipMemcpyDeviceToHost));
}
