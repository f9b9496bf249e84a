// One block of 24 bytes has 5 accesses when the program ends badly.
// RUN: rm -rf %t.dir && mkdir %t.dir && cd %t.dir && ulimit -c 0 && %build_c %s -o %t
// DEFINE: %{text} = %env_memprof_opts=print_text=1:print_terse=1:log_path=stderr
// CHECK: MemProfiler:DEADLYSIGNAL
// CHECK: MIB:{{[0-9]+}}/1/24.00/24/24/5.00/5/5/
// CHECK: in main {{.*}}crashes-and-huge-requests.c
//
// The signal still ends the program, unless as_memprof and the signal's option are both given.
// RUN: %{text}:handle_abort=1 not --crash %t abort 2>&1 | FileCheck %s
// RUN: %{text} not --crash %t abort 2>&1 | FileCheck %s --check-prefix=SILENT --allow-empty
// RUN: %{text}:as_memprof=1 not --crash %t fault 2>&1 | FileCheck %s
// RUN: (%{text}:as_memprof=1:handle_abort=1:exitcode=7 %t abort; test $? = 7) 2>&1 | FileCheck %s
// SILENT-NOT: MIB
// RUN: %env_memprof_opts=as_memprof=1:handle_abort=1 not %t abort
// RUN: llvm-profdata show --memory memprof.profraw.* --profiled-binary %t | grep 'TotalAccessCount: 5$'
//
// MemProf's largest block has 2^40 bytes.
// RUN: %env_memprof_opts=allocator_may_return_null=0 not %t huge 2>&1 | FileCheck %s --check-prefix=HUGE -DMOST=0x10000000000
// RUN: %env_memprof_opts=allocator_may_return_null=0:max_allocation_size_mb=2 not %t huge 2>&1 | \
// RUN:   FileCheck %s --check-prefix=HUGE -DMOST=0x200000
// HUGE: ERROR: MemProfiler: requested allocation size 0x10000000001 exceeds maximum supported size of [[MOST]]{{$}}
// HUGE: SUMMARY: MemProfiler: allocation-size-too-big
// RUN: %env_memprof_opts=as_memprof=1 %t huge 2>&1 | grep 'WARNING: MemProfiler failed to allocate 0x10000000001 bytes'
// NOLINTBEGIN(clang-analyzer-unix.Malloc)
#include "check.h"

int main(int argc, char **argv) {
  touch(malloc(24), 5);
  if (argv[1][0] == 'a')
    abort();
  if (argv[1][0] == 'f')
    touch((void *)8, 1);
  return malloc((1ull << 40) + 1) != NULL;
}
// NOLINTEND(clang-analyzer-unix.Malloc)
