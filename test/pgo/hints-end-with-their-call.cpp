// An allocator that takes hints gets them for a `new` with a destructor in scope, and for a string
// that the C++ library allocates. A hint does not outlast its call if that throws or jumps away.
// Blocks of 5xx bytes are cold, and of 9xx hot.
// RUN: %clangxx_memprof -std=c++17 -O2 %s -o %t && %profile %t
// RUN: gpu-memprof export --format pgo --cold-lifetime 0 -o %t.hints %t.prof
// RUN: gpu-memprof-clang++ -std=c++17 -O2 -fgpu-memprof-use=%t.hints %s %S/Inputs/hints.cpp -o %t
// RUN: %t | FileCheck %s --implicit-check-not='hint 1{{$}}'
// CHECK: 500 bytes: hint 1{{$}}
// CHECK: 511 bytes: hint 1{{$}}
// CHECK: 900 bytes: hint 128
// CHECK: 520 bytes: hint 1{{$}}
// CHECK: 530 bytes: hint 1{{$}}
// CHECK: 930 bytes: hint 128
// RUN: %t 1 | FileCheck %s --check-prefix=LEFT --implicit-check-not='hint 1{{$}}'
// LEFT: 500 bytes: hint 1{{$}}
// The exception's message is made inside the cold call.
// LEFT: bytes: hint 1{{$}}
// LEFT-NEXT: caught
// LEFT: 900 bytes: hint 128
// LEFT: jumped
// LEFT: 930 bytes: hint 128
// LEFT: 530 bytes: hint 1{{$}}
#include <csetjmp>
#include <cstdio>
#include <stdexcept>
#include <string>

#define NOINLINE __attribute__((noinline))

struct Guard {
  ~Guard() { asm volatile(""); }
};

static char *volatile kept;
static std::jmp_buf back;
std::string text, unprofiled;

NOINLINE static void guarded() {
  Guard guard;
  kept = new char[500];
}

NOINLINE static void grow_text(size_t bytes) {
  text.reserve(bytes);
}

static void heat(volatile char *block) {
  for (int i = 0; i < 10000000; ++i)
    *block = 1;
}

NOINLINE static char *shared(size_t bytes, bool jumps) {
  if (jumps)
    std::longjmp(back, 1);
  return new char[bytes];
}

NOINLINE static char *through(size_t bytes) {
  char *block = shared(bytes, false);
  asm volatile("");
  return block;
}

NOINLINE static void hot() {
  heat(shared(900, false));
}

// Only the depth tells the cold path from the hot one.
NOINLINE static char *recurse(int depth, size_t bytes) {
  char *block = depth ? recurse(depth - 1, bytes) : through(bytes);
  asm volatile("");
  return block;
}

int main(int argc, char **) {
  bool leaves = argc > 1;
  guarded();
  try {
    grow_text(leaves ? SIZE_MAX : 510);
  } catch (const std::length_error &) {
    puts("caught");
    unprofiled.reserve(700);
  }
  hot();
  if (setjmp(back))
    puts("jumped");
  else
    kept = shared(520, leaves);
  for (int round = 0; round < 2; ++round) {
    int depth = round != leaves;
    char *block = recurse(depth, depth ? 930 : 530);
    depth ? heat(block) : void(kept = block);
  }
}
