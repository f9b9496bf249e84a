// Each of 8 iterations copies a map of 2 long strings, and loses it. Inside that one call the library
// allocates 2 nodes of 72 bytes and 2 strings of 101 from 4 stacks: 346 bytes, 2,768 in all.
// RUN: %clangxx_memprof -O0 %s -o %t && %profile %t
// RUN: gpu-memprof growth %t.prof | FileCheck %s --check-prefix GROWTH
// RUN: gpu-memprof leaks %t.prof | FileCheck %s --check-prefix LEAKS
// GROWTH:      1. 346 bytes in 4 blocks per iteration (host)
// GROWTH-NEXT:    from 4 stacks inside this call
// GROWTH:      2. 48 bytes in 1 block per iteration (host)
// GROWTH-NOT:  3.
// LEAKS:       1. 2,768 bytes (2.70 KiB) in 32 blocks
// LEAKS-NEXT:     from 4 stacks inside this call
#include <gpu_memprof.h>
#include <map>
#include <string>

using Names = std::map<int, std::string>;
static Names *volatile sink;

int main() {
  const Names names = {{1, std::string(100, 'a')}, {2, std::string(100, 'b')}};
  for (int i = 0; i < 8; i++) {
    sink = new Names;
    *sink = names;
    gpu_memprof_mark("step");
  }
  sink = nullptr;
}
