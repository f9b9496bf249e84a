// The fallback allocator gives cold blocks pages of their own, though 1,000 hot and 1,000 cold ones
// are made in turn. At 64 bytes each, the cold ones fill 64,000 / 4,096 = 16 pages. A program
// with its own operator new sees all 2,000.
// DEFINE: %{build} = %clangxx -std=c++17 %s %lib_dir/libgpu-memprof-hot-cold.so -Wl,-rpath,%lib_dir -o %t
// RUN: %{build} && %t | FileCheck %s
// OWN: own calls: 2000
// CHECK: cold pages: 16, shared with hot blocks: 0
// CHECK: reused: 1, aligned: 1, too large: 1
// RUN: %{build} -DOWN_NEW && %t | FileCheck %s --check-prefix=OWN
// RUN: %clangxx -std=c++17 -DOWN_NEW %s -Wl,--whole-archive %lib_dir/libgpu-memprof-hot-cold-new.a \
// RUN:   %lib_dir/libgpu-memprof-hot-cold-malloc.a -Wl,--no-whole-archive -ljemalloc -o %t
// RUN: %t | FileCheck %s --check-prefixes=OWN,CHECK
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <new>

void operator delete(void *, size_t) noexcept;

enum class __hot_cold_t : unsigned char { cold = 1, not_cold = 128 };
void *operator new(size_t, __hot_cold_t);
void *operator new(size_t, std::align_val_t, __hot_cold_t);

static int own_calls;

#ifdef OWN_NEW
void *operator new(size_t bytes) {
  own_calls += bytes == 64;
  void *block = malloc(bytes);
  return block ? block : throw std::bad_alloc();
}
#endif

static uintptr_t page(void *block) {
  return reinterpret_cast<uintptr_t>(block) / 4096;
}

int main() {
  static void *hot[1000], *cold[1000];
  for (int i = 0; i < 1000; ++i) {
    hot[i] = operator new(64, __hot_cold_t::not_cold);
    cold[i] = operator new(64, __hot_cold_t::cold);
  }
  int pages = 0, shared = 0;
  for (int i = 0; i < 1000; ++i) {
    pages += i == 0 || page(cold[i]) != page(cold[i - 1]);
    for (void *block : hot)
      shared += page(block) == page(cold[i]);
  }
  printf("own calls: %d\n", own_calls);
  printf("cold pages: %d, shared with hot blocks: %d\n", pages, shared);

  auto freed = reinterpret_cast<uintptr_t>(cold[7]);
  operator delete(cold[7], 64);
  operator delete(hot[7]);
  bool reused = reinterpret_cast<uintptr_t>(operator new(60, __hot_cold_t::cold)) == freed;
  bool aligned = true, throws = false;
  for (int i = 0; i < 3; ++i)
    aligned &=
        reinterpret_cast<uintptr_t>(operator new(40, std::align_val_t(512), __hot_cold_t::cold)) %
            512 ==
        0;
  try {
    cold[7] = operator new(SIZE_MAX / 2, __hot_cold_t::cold);
  } catch (const std::bad_alloc &) {
    throws = true;
  }
  printf("reused: %d, aligned: %d, too large: %d\n", reused, aligned, throws);
}
