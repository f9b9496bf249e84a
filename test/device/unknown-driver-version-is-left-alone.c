// The mock's cuMemAlloc of CUDA 14.0 takes its arguments in the other order. It must get them so.
// RUN: %mock_libcuda && %clang -g -I%inputs %s -o %t -Wl,-rpath,%t.d
// RUN: gpu-memprof run -o %t.prof -- %t 2>&1 | FileCheck %s && %expect %t.prof
// CHECK: calls to cuMemAlloc of CUDA 14.0 are not seen
// EXPECT-PROFILE: peaks.device=absent complete=true
#include "check.h"

#include <dlfcn.h>

int main(void) {
  int (*get)(const char *, void *, int, long) =
      dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuGetProcAddress");
  int (*allocate)(size_t, void **);
  void *address = NULL;
  REQUIRE(!get("cuMemAlloc", &allocate, 14000, 0) && !allocate(64, &address) && address);
}
