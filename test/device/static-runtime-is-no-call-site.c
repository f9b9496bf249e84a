// A static CUDA runtime is part of the program, and has no lines. The site is still the user's call.
// RUN: %mock_libcuda && %clang -DRUNTIME -c %s -o %t.o && %clang -g %s %t.o %t.d/libcuda.so.1 -o %t -Wl,-rpath,%t.d
// RUN: gpu-memprof run -o %t.prof -- %t 2>&1 | FileCheck %s
#include <stddef.h>

int cudaMalloc(void **address, size_t bytes);

#ifdef RUNTIME
int cuMemAlloc_v2(void **address, size_t bytes);

static int libcudart_static_0123abcd(void **address, size_t bytes) {
  return cuMemAlloc_v2(address, bytes);
}

int cudaMalloc(void **address, size_t bytes) {
  return libcudart_static_0123abcd(address, bytes);
}

#else
int main(void) {
  static void *buffer;
  // CHECK: leak main static-runtime-is-no-call-site.c:[[@LINE+1]]: 1 buffer lost, holding 64 B
  cudaMalloc(&buffer, 64);
  buffer = NULL;
}
#endif
