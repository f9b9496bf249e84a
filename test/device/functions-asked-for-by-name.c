// hipGetProcAddress hands out the profiler's function where there is one, and else the runtime's.
// RUN: %toy_runtime -o %t.so && %clang_memprof -I%S/Inputs %s %t.so -o %t
// RUN: %profile %t && %expect %t.prof
// EXPECT-PROFILE: notes=0
#include "library.h"
#include "toy_runtime.h"

int main(void) {
  int (*allocate)(void **, size_t), (*release)(void *), (*last_error)(void);
  void *buffer, *missing;
  OK(hipGetProcAddress("hipMalloc", (void **)&allocate, 600, 0, NULL));
  OK(hipGetDriverEntryPoint("hipFree", (void **)&release, 0, NULL));
  OK(hipGetProcAddress("hipGetLastError", (void **)&last_error, 600, 0, NULL));
  REQUIRE(hipGetProcAddress("hipNoSuchCall", &missing, 600, 0, NULL) && !missing);
  OK(allocate(&buffer, 100)); // EXPECT: space=device bytes_allocated=100 frees=1
  OK(release(buffer) || last_error());
}
