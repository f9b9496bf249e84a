// One `new` in a helper serves two callers, and each run takes only one of them. The block of 4,000
// bytes is never touched and lives 50 ms or more, so it is cold by a threshold of 10 ms. The block
// of 100 bytes has 100,000 accesses. Only both profiles together tell the callers apart.
// RUN: %clangxx_memprof -O2 %s -o %t
// RUN: gpu-memprof run -o %t.cold.prof -- %t cold && gpu-memprof run -o %t.hot.prof -- %t hot
// DEFINE: %{export} = gpu-memprof export --format pgo %t.cold.prof %t.hot.prof
// RUN: %{export} --cold-lifetime 0.01 -o %t.hints 2>&1 | FileCheck %s --check-prefix=SUMMARY
// SUMMARY: Cold: 1 of 2 contexts, 3.91 KiB of 4.00 KiB
//
// RUN: %clangxx -c %S/Inputs/hints.cpp -o %t.allocator.o
// RUN: %clangxx -g -O2 -flto=thin -fuse-ld=lld -fmemory-profile-use=%t.hints %s %t.allocator.o -o %t.stock \
// RUN:   -Wl,-mllvm,-enable-memprof-context-disambiguation,-mllvm,-supports-hot-cold-new,-mllvm,-optimize-hot-cold-new
// RUN: %t.stock cold hot | %check_hints
// DEFINE: %{use} = gpu-memprof-clang++ -O2 -fgpu-memprof-use=%t.hints %s %t.allocator.o -o %t.ours
// RUN: %{use} && %t.ours cold hot | %check_hints
// RUN: %{use} -flto=thin && %t.ours cold hot | %check_hints
// RUN: %{use} -flto && %t.ours cold hot | %check_hints
// CHECK: 4000 bytes: hint 1{{$}}
// CHECK-NOT: hint 1{{$}}
// NOT-COLD: 100 bytes: hint 128
//
// RUN: %{export} -o %t.none 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: Cold: 0 of 2 contexts
// NONE: No rarely used blocks live for 200 s on average. Profile a longer run, or pass --cold-lifetime
//
// LLVM reads the YAML as the same profile, from the version that reads YAML at all.
// RUN: %{export} --cold-lifetime 0.01 --yaml -o %t.yaml
// RUN: FileCheck %s --check-prefix=YAML <%t.yaml
// RUN: %if !llvm-19 %{ llvm-profdata merge %t.yaml -o %t.merged && \
// RUN:   llvm-profdata show --memory %t.merged | grep -v '^#' | sort >%t.theirs && \
// RUN:   llvm-profdata show --memory %t.hints | grep -v '^#' | sort >%t.shown && \
// RUN:   grep AllocCount %t.shown && diff %t.theirs %t.shown %}
//
// Such a profile has no call paths, so LLVM's pass takes it.
// RUN: %if !llvm-19 %{ cp %t.merged %t.hints && %{use} -flto=thin 2>&1 | grep "LLVM's kind of profile" && \
// RUN:   %t.ours cold hot | %check_hints && %{use} -flto && %t.ours cold hot | %check_hints %}
// YAML: { Function: _Z6helperm, LineOffset: 1, Column: 10, IsInlineFrame: false }
#include <unistd.h>

__attribute__((noinline)) volatile char *helper(size_t bytes) {
  return new char[bytes];
}

__attribute__((noinline)) void cold() {
  volatile char *block = helper(4000);
  usleep(50000);
  delete[] block;
}

__attribute__((noinline)) void hot() {
  volatile char *block = helper(100);
  for (int i = 0; i < 100000; ++i)
    block[i % 100] = 1;
  delete[] block;
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; ++i) {
    if (argv[i][0] == 'c')
      cold();
    else
      hot();
  }
}
