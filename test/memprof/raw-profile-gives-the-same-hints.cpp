// One `new` serves two callers. Both profilers count 0 accesses to each of 3 blocks of 4,000 bytes, and
// 100,000 to one of 256. From MemProf's raw profile, from ours and from our export, llvm-profdata
// makes the same records but for times and CPUs, and clang the same hints.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{flags} = -g -O1 -fno-optimize-sibling-calls %s
// RUN: %clangxx -fmemory-profile -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer %{flags} -o theirs
// RUN: %env_memprof_opts=log_path=theirs.raw ./theirs
// RUN: %clangxx_memprof %{flags} -o ours && cp ours exported
// RUN: env GPU_MEMPROF_OPTIONS=as_memprof=1:log_path=stdout:output=run.prof ./ours >ours.raw.1
// RUN: gpu-memprof export --format memprof-raw -o exported.raw.1 run.prof
// RUN: for tool in theirs ours exported; do \
// RUN:   llvm-profdata merge $tool.raw.* --profiled-binary $tool -o $tool.hints && \
// RUN:   llvm-profdata show --memory $tool.raw.* --profiled-binary $tool | sed -n '/Records:/,$p' | \
// RUN:     grep -E 'Symbol|Line|Column|Inline|Count:|Size:|[lnx]AccessDensity' | sort >$tool.records && \
// RUN:   %clangxx %{flags} -fmemory-profile-use=$tool.hints -S -emit-llvm -o $tool.ll \
// RUN:     -mllvm -memprof-ave-lifetime-cold-threshold=0 && \
// RUN:   diff theirs.records $tool.records && diff theirs.ll $tool.ll || exit; done
// RUN: FileCheck %s <ours.records && FileCheck %s --check-prefix=IR <ours.ll
// CHECK-DAG: AllocCount: 3
// CHECK-DAG: TotalSize: 12000
// CHECK-DAG: TotalAccessCount: 100000
// IR: "cold"
//
// A dump before the exit changes no count, and a program need not be position-independent.
// RUN: %clangxx_memprof %{flags} -no-pie -o ours && %env_memprof_opts=as_memprof=1 ./ours dump
// RUN: llvm-profdata show --memory memprof.profraw.* --profiled-binary ours | FileCheck %s
//
// RUN: gpu-memprof merge -o merged.prof run.prof --binary exported
// RUN: gpu-memprof export --format memprof-raw run.prof --binary exported | cmp - exported.raw.1
// RUN: not gpu-memprof export --format memprof-raw merged.prof 2>err && grep "own profiles and no merged one" err
#include <sanitizer/memprof_interface.h>

static volatile char *volatile kept;
static volatile int rounds = 3;

__attribute__((noinline)) volatile char *make(unsigned bytes) {
  return new char[bytes];
}

int main(int argc, char **) {
  for (int i = 0; i < rounds; ++i) {
    kept = make(4000);
    delete[] kept;
  }
  volatile char *hot = make(256);
  for (int i = 0; i < 100000; ++i)
    hot[64] = 1;
  if (argc > 1)
    __memprof_profile_dump();
}
