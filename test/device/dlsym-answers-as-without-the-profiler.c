// Each of these holds in a plain run, and under the profiler, which stands in front of dlsym.
// RUN: %mock_libcuda
// RUN: %clang -shared -fPIC -DLIBRARY=1 %s -o %t.first.so && %clang -shared -fPIC -DLIBRARY=2 %s -o %t.second.so
// RUN: %clang -shared -fPIC -DSHIM %s -o %t.d/shim.so -Wl,-rpath,%t.d
// RUN: %clang -g -I%inputs %s %t.first.so %t.second.so -o %t -Wl,-rpath,%t.d
// RUN: %t && gpu-memprof run -o %t.prof -- %t && %expect %t.prof
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stddef.h>

typedef int (*allocator)(void **address, size_t bytes);

#if defined LIBRARY
// 12 if the first library finds the second, and the second none.
int chain(void) {
  int (*next)(void) = dlsym(RTLD_NEXT, "chain");
  return next ? 10 * LIBRARY + next() : LIBRARY;
}

#elif defined SHIM
// Stands in for the driver until it is needed, as some frameworks' stubs do.
int cuMemAlloc_v2(void **address, size_t bytes) {
  static int depth;
  allocator real = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemAlloc_v2");
  return depth++ ? -1 : real(address, bytes);
}

// Only its own scope has this name, since it is loaded with RTLD_LOCAL.
int finds_itself(void) {
  return dlsym(RTLD_DEFAULT, "finds_itself") != NULL;
}

#else
#include "check.h"

int chain(void);

int main(void) {
  REQUIRE(chain() == 12);
  REQUIRE(!dlsym(RTLD_DEFAULT, "cuInit") && dlerror());
  REQUIRE(!dlsym(dlopen(NULL, RTLD_NOW), "cuInit") && dlerror());

  void *shim = dlopen("shim.so", RTLD_NOW), *address;
  REQUIRE(((int (*)(void))dlsym(shim, "finds_itself"))());
  REQUIRE(!dlsym(shim, "cuMemFree_v2") && dlerror());
  allocator allocate = dlsym(shim, "cuMemAlloc_v2");
  REQUIRE(!dlerror());
  REQUIRE(allocate(&address, 64) == 0); // EXPECT: space=device allocs=1
}
#endif
