// Each form makes one block, which its delete frees. A failure calls the handler twice and throws.
// RUN: %clangxx_memprof -O0 -std=c++17 -fsized-deallocation -I%inputs %s -o %t
// RUN: %profile %t && %expect %t.prof
// RUN: %clangxx_memprof -O0 -std=c++17 -static-libstdc++ -I%inputs %s -o %t
// RUN: %profile %t && %expect %t.prof
#include "check.h"
#include <cstdint>
#include <new>

struct alignas(256) Wide {
  char bytes[256];
};

template <typename T> static T *aligned(T *block) {
  REQUIRE(reinterpret_cast<std::uintptr_t>(block) % alignof(T) == 0);
  return block;
}

int main() {
  delete new int;                               // EXPECT: frees=1 max_size=4
  delete[] new int[3];                          // EXPECT: frees=1 max_size=12
  delete new (std::nothrow) long;               // EXPECT: frees=1 max_size=8
  delete[] new (std::nothrow) long[3];          // EXPECT: frees=1 max_size=24
  delete aligned(new Wide);                     // EXPECT: frees=1 max_size=256
  delete[] aligned(new Wide[2]);                // EXPECT: frees=1 max_size=512
  delete aligned(new (std::nothrow) Wide);      // EXPECT: frees=1 max_size=256
  delete[] aligned(new (std::nothrow) Wide[3]); // EXPECT: frees=1 max_size=768

  static int calls;
  volatile std::size_t too_much = std::size_t(1) << 60;
  REQUIRE(!new (std::nothrow) char[too_much]);
  std::set_new_handler([] {
    if (++calls == 2)
      std::set_new_handler(nullptr);
  });
  try {
    delete[] new char[too_much];
  } catch (const std::bad_alloc &) {
    delete new short; // EXPECT: allocs=1 frees=1
  }
  REQUIRE(calls == 2);
}
