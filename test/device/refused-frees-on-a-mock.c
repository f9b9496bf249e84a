// Frees, unmaps and resets count only if they succeed, and a free never closes the block of another
// thread that was given the address before the free returned.
// RUN: %toy_runtime -o %t.so && %clang_memprof -I%S/Inputs %s %t.so -o %t
// RUN: %profile %t && %expect %t.prof && gpu-memprof report %t.prof | FileCheck %s
#include "library.h"
#include "toy_runtime.h"

#include <pthread.h>

enum { INVALID_VALUE = 1, SHUTTING_DOWN = 4, NOT_READY = 600, ILLEGAL_ADDRESS = 700 };

// EXPECT-PROFILE: notes=3
// CHECK: hipMemUnmap returned an error (1)
// CHECK: hipDeviceReset returned an error (1)
// CHECK: hipDeviceSynchronize returned an error (700)

static void *second;
static char range[8192];

static void *allocate(void *unused) {
  OK(hipMalloc(&second, 200)); // EXPECT: space=device frees=0 live_bytes=200
  return unused;
}

static void allocate_on_a_thread(void) {
  pthread_t thread;
  OK(pthread_create(&thread, NULL, allocate, NULL) || pthread_join(thread, NULL));
}

int main(void) {
  void *first;
  OK(hipMalloc(&first, 50)); // EXPECT: space=device frees=1
  toy.next_error = SHUTTING_DOWN;
  REQUIRE(hipFree(first) == SHUTTING_DOWN);

  OK(hipMalloc(&first, 100)); // EXPECT: space=device frees=1 finding!=double-free
  toy.after_free = allocate_on_a_thread;
  OK(hipFree(first));
  REQUIRE(second == first);

  OK(hipMemMap(range, 4096, 0, NULL, 0));        // EXPECT: space=device frees=1
  OK(hipMemMap(range + 4096, 4096, 0, NULL, 0)); // EXPECT: space=device frees=0
  toy.next_error = INVALID_VALUE;
  REQUIRE(hipMemUnmap(range, 8192) == INVALID_VALUE);
  OK(hipMemUnmap(range, 4096));
  toy.next_error = INVALID_VALUE;
  REQUIRE(hipDeviceReset() == INVALID_VALUE);

  OK(launch_toy(NULL));
  REQUIRE(hipStreamQuery(NULL) == NOT_READY);
  toy.next_error = ILLEGAL_ADDRESS;
  REQUIRE(hipDeviceSynchronize() == ILLEGAL_ADDRESS);
}
