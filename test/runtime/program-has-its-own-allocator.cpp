// With its own operator new, the program sees all four forms, and the profile sees its calls to malloc.
// With its own malloc, the runtime hands it only that malloc's blocks, and the profile says so.
// RUN: %clangxx_memprof -O0 -fsized-deallocation -I%inputs %s -o %t && %profile %t && %expect %t.prof
// RUN: %clangxx_memprof -O0 -DOWN_MALLOC -I%inputs %s -o %t && %profile %t
// RUN: gpu-memprof report %t.prof | FileCheck %s
// CHECK: the program has its own malloc
// NOLINTBEGIN(clang-analyzer-unix.MismatchedDeallocator)
#include "check.h"
#include <cstring>
#include <new>

static int live, made;

#ifdef OWN_MALLOC
alignas(16) static char arena[1 << 20];
static std::size_t used;

extern "C" void *malloc(std::size_t bytes) {
  live++, made++;
  return arena + (used += bytes + -bytes % 16) - (bytes + -bytes % 16);
}

extern "C" void free(void *block) {
  REQUIRE(!block || (block >= arena && block < arena + used));
  live -= block != nullptr;
}
#else
void *operator new(std::size_t bytes) {
  live++, made++;
  return malloc(bytes); // EXPECT: allocs=4 frees=4 bytes_allocated=36
}

void operator delete(void *block) noexcept {
  live--;
  free(block);
}
#endif

int main() {
  live = made = 0;
  delete new int;
  delete[] new int[3];
  delete new (std::nothrow) int;
  delete[] new (std::nothrow) int[4];
  REQUIRE(made == 4);
  free(strdup("text"));
  REQUIRE(live == 0);
}
// NOLINTEND(clang-analyzer-unix.MismatchedDeallocator)
