// Plain, pitched, 3D and stream-ordered buffers of 4 MiB move, also from a shared library, and take no
// room on the device. Sets, copies and frees work on them. The 1 MiB that the profiled run did not
// allocate stays, though it comes from the same wrapper, and so does a graph's buffer.
// DEFINE: %{cc} = gpu-memprof-clang -O1 -fgpu-memprof-device=cpu -I%inputs $flag %s
// DEFINE: %{build} = %{cc} -DLIBRARY -shared -fPIC -o %t.so && %{cc} %t.so -o %t
// RUN: flag=-fgpu-memprof && %{build} && %profile %t | FileCheck %s --check-prefix=BEFORE
// RUN: %placement -o %t.place %t.prof
// RUN: flag=-fgpu-memprof-place=%t.place && %{build} && %t more | FileCheck %s
// BEFORE: five forms: 20 MiB, pitches 4096 4096
// CHECK: five forms: 0 MiB, pitches 4096 4096
// CHECK-NEXT: not profiled: 1 MiB
// CHECK-NEXT: captured: 1 node
// CHECK-NEXT: after a reset: 0 MiB
#include "check.h"

#include <hip/hip_runtime_api.h>

#define OK(call) REQUIRE((call) == hipSuccess)
enum { MIB = 1 << 20, ROW = 4090, ROWS = 1024 };

void *from_library(size_t bytes);

#ifdef LIBRARY
void *from_library(size_t bytes) {
  void *buffer;
  OK(hipMalloc(&buffer, bytes));
  return buffer;
}
#else

static size_t used_mib(void) {
  size_t unused, total;
  OK(hipMemGetInfo(&unused, &total));
  return (total - unused) / MIB;
}

static void check_copies(void *from, void *to) {
  char byte = 0;
  OK(hipMemset(from, 'x', 64));
  OK(hipMemcpy(to, from, 64, hipMemcpyDeviceToDevice));
  OK(hipMemcpy(&byte, (char *)to + 63, 1, hipMemcpyDeviceToHost));
  REQUIRE(byte == 'x');
}

static void run(hipStream_t stream, int is_captured) {
  void *ordered, *plain, *rows;
  OK(hipMallocAsync(&ordered, 4 * MIB, stream));
  if (is_captured)
    return;
  size_t pitch;
  hipPitchedPtr box;
  void *foreign = from_library(4 * MIB);
  OK(hipMalloc(&plain, 4 * MIB));
  OK(hipMallocPitch(&rows, &pitch, ROW, ROWS));
  OK(hipMalloc3D(&box, (hipExtent){ROW, ROWS / 4, 4}));
  REQUIRE(box.xsize == ROW && box.ysize == ROWS / 4);
  printf("five forms: %zu MiB, pitches %zu %zu\n", used_mib(), pitch, box.pitch);
  check_copies(plain, rows);
  check_copies(box.ptr, foreign);
  OK(hipMemsetAsync(ordered, 0, 64, stream));
  OK(hipFreeAsync(ordered, stream));
  OK(hipFree(rows));
  OK(hipFree(box.ptr));
  OK(hipFree(foreign));
  OK(hipStreamSynchronize(stream));
  REQUIRE(hipFree(rows) != hipSuccess); // As for any second free.
}

int main(int argc, char **argv) {
  hipStream_t stream;
  OK(hipStreamCreate(&stream));
  for (volatile int round = 0; round < argc; round++) {
    if (round) {
      from_library(MIB);
      printf("not profiled: %zu MiB\n", used_mib());
      OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    }
    run(stream, round);
  }
  if (argc == 1)
    return 0;
  hipGraph_t graph;
  size_t nodes;
  OK(hipStreamEndCapture(stream, &graph));
  OK(hipGraphGetNodes(graph, NULL, &nodes));
  printf("captured: %zu node\n", nodes);
  OK(hipGraphDestroy(graph));

  // The device gives out the address of `plain` again, which the reset has freed.
  OK(hipDeviceReset());
  void *again[8];
  for (int i = 0; i < 8; i++)
    OK(hipMalloc(&again[i], 4 * MIB));
  for (int i = 0; i < 8; i++)
    OK(hipFree(again[i]));
  printf("after a reset: %zu MiB\n", used_mib());
}
#endif
