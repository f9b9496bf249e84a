// A bad option gets one line that names the fix, and the run goes on with the others.
// RUN: %build_c -O1 %s -o %t && rm -rf %t.dir && mkdir %t.dir && cd %t.dir
// RUN: %t 2>&1 | count 0 && ls | FileCheck %s --check-prefix=DEFAULT
// DEFAULT: {{^}}gpu-memprof.{{[0-9]+}}.prof{{$}}
// RUN: %env_memprof_opts="print_txt=1, verbosity=loud log_path='a b/c' print_terse" %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BAD && %expect "a b"/c.*
// BAD: MEMPROF_OPTIONS: ignoring unknown option 'print_txt'; did you mean 'print_text'?
// BAD-NEXT: ignoring verbosity=loud; give 0, 1 or 2
// BAD-NEXT: ignoring print_terse, which has no value; write print_terse= and 0 or 1
// BAD-NOT: {{.}}

// Every option that MemProf lists is taken without a word.
// RUN: %clang -fmemory-profile -I%inputs %s -o %t.memprof
// RUN: %env_memprof_opts=help=1:allocator_may_return_null=0 not %t.memprof 2>&1 | sed -n 's/^\t\([a-z_0-9]*\)$/\1=0/p' > %t.all
// RUN: grep -q print_terse %t.all && %env_memprof_opts="$(grep -v may_return %t.all)" %t 2>&1 | count 0

// RUN: %env_memprof_opts=print_text=1:help=1 GPU_MEMPROF_OPTIONS=print_text=0 %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=HELP --implicit-check-not=MIB:
// HELP: Available flags for MemProfiler:
// HELP: malloc_context_size
// RUN: %env_memprof_opts=print_text=1:malloc_context_size=2:print_module_map=1:atexit=1 %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SHORT --implicit-check-not=#2
// SHORT: Process memory map follows:
// SHORT: libgpu-memprof.so
// SHORT: #1 {{.*}} in main
// SHORT: MemProfiler exit stats:
// RUN: %env_memprof_opts=allocator_may_return_null=0:exitcode=9 %t 2>%t.err || test $? = 9
// RUN: FileCheck %s --check-prefix=NULL < %t.err
// NULL: ERROR: MemProfiler: requested allocation size 0x1000000000000000 exceeds maximum
// NULL: #1 {{.*}} in main
// NULL: SUMMARY: MemProfiler: allocation-size-too-big
#include "check.h"

int main(void) {
  free(malloc(5)); // EXPECT: allocs=1
  free(malloc((size_t)1 << 60));
}
