// Four threads on two devices each launch 500 times on a stream of their own, with a new buffer for
// each launch: 2,000 * 100 reads and as many writes. Their kept buffers get 4 * 500 * 10 writes.
// RUN: %hip_c %s -o %t && env GPU_MEMPROF_CPU_DEVICES=2 %with merged %t && %expect %t.prof
// RUN: gpu-memprof export --format csv %t.prof | cut -d, -f3 | sort | uniq -c | FileCheck %s
// RUN: env GPU_MEMPROF_CPU_DEVICES=2 %with naive %t && %expect %t.prof
// CHECK:      2000 0
// CHECK-NEXT: 2000 1
// EXPECT-PROFILE: dispatches=4000
#include "hip_test.h"

#include <pthread.h>

static void *work(void *number) {
  hipStream_t stream;
  OK(hipSetDevice((size_t)number % 2));
  OK(hipStreamCreate(&stream));
  void *kept = device_bytes(40); // EXPECT: space=device device.writes=20000 device.reads=0
  for (int i = 0; i < 500; i++) {
    // EXPECT-NEXT: space=device frees=2000 device.reads=200000 device.writes=200000
    void *buffer = device_bytes(400);
    launch_on(stream, BUMP, buffer, NULL, 100);
    launch_on(stream, FILL, kept, NULL, 10);
    OK(hipFree(buffer));
  }
  return NULL;
}

int main(void) {
  pthread_t threads[4];
  for (size_t i = 0; i < 4; i++)
    OK(pthread_create(&threads[i], NULL, work, (void *)i));
  for (size_t i = 0; i < 4; i++)
    OK(pthread_join(threads[i], NULL));
}
