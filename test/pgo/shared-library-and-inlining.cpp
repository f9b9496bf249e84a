// A `new` in a shared library, two inlined calls deep, gets its hints without LTO. Of the two copies
// that inlining makes, the one for 4,000 bytes is never touched and the other is written at once.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clangxx_memprof -O2 -DLIBRARY -shared -fPIC %s -o libsite.so
// RUN: %clangxx_memprof -O2 %s ./libsite.so && gpu-memprof run -o run.prof -- ./a.out
// RUN: gpu-memprof export --format pgo --cold-lifetime 0 -o hints run.prof
// RUN: gpu-memprof-clang++ -O2 -fgpu-memprof-use=hints -DLIBRARY -shared -fPIC %s -o libsite.so 2>&1 | FileCheck %s --check-prefix=ALL
// RUN: %clangxx %s %S/Inputs/hints.cpp ./libsite.so && ./a.out | FileCheck %s
// CHECK: 4000 bytes: hint 1{{$}}
// ALL: 4000 of 4000 cold bytes get their hint
// CHECK: 100 bytes: hint 128
//
// With no allocator that takes hints it still runs, in a static program too.
// RUN: %clangxx %s ./libsite.so && ./a.out
// RUN: %clangxx -c %s -o main.o
// RUN: gpu-memprof-clang++ -O2 -fgpu-memprof-use=hints -DLIBRARY -static %s main.o 2>&1 | FileCheck %s --check-prefix=ALL
// RUN: ./a.out
//
// Once a line has moved, the profile matches nothing.
// RUN: sed 's/^  return new/\n&/' %s >moved.cpp
// RUN: gpu-memprof-clang++ -O2 -fgpu-memprof-use=hints -DLIBRARY moved.cpp main.o 2>&1 | FileCheck %s --check-prefix=STALE
// STALE: warning: no cold allocation in a.out got a hint from hints;
#ifdef LIBRARY

static char *inner(unsigned bytes) {
  return new char[bytes];
}

static char *outer(unsigned bytes) {
  return inner(bytes);
}

char *cold, *hot;

void make_both() {
  cold = outer(4000);
  hot = outer(100);
  for (int i = 0; i < 100000; ++i)
    static_cast<volatile char *>(hot)[i % 100] = 1;
}

#else

void make_both();

int main() {
  make_both();
}

#endif
