// The program's output and status stay the same, and one line says what happened instead.
// RUN: %build_c -O0 %s -o %t && rm -rf %t.dir && mkdir %t.dir && cd %t.dir
// DEFINE: %{check} = 2>&1 | FileCheck %s --implicit-check-not=gpu-memprof: --check-prefixes=CHECK

// A missing directory is made.
// RUN: env GPU_MEMPROF_OPTIONS=output=new/deep/p %t %{check} && %expect new/deep/p

// RUN: touch file && env GPU_MEMPROF_OPTIONS=output=file/p %t %{check},BLOCKED
// RUN: %expect gpu-memprof.*.prof && gpu-memprof report gpu-memprof.*.prof | grep "cannot write"
// BLOCKED: gpu-memprof: cannot write {{.*}}/file/p: Not a directory; the profile goes to {{.*}}.prof instead

// RUN: echo precious > target && ln -s target link
// RUN: env GPU_MEMPROF_OPTIONS=output=link %t %{check},LINK && grep -x precious target
// LINK: gpu-memprof: cannot write {{.*}}/link: it is a symbolic link

// A size limit of 2 KiB stands for a full disk. What fitted can be read, and says what is missing.
// RUN: (ulimit -f 2 && env GPU_MEMPROF_OPTIONS=output=full %t) %{check},FULL
// RUN: gpu-memprof report full | grep "the rest of the run is missing: File too large"
// RUN: gpu-memprof export --format json full | grep '"complete": false'
// FULL-DAG: gpu-memprof: cannot write {{.*}}/full: File too large; the profile ends here

// RUN: %env_memprof_opts=print_text=1:log_path=text:external_symbolizer_path=/nowhere %t %{check},NAMES
// RUN: grep -E '#1 0x[0-9a-f]+ +\(.*\+0x' text.*[0-9]
// NAMES-DAG: gpu-memprof: '/nowhere' is no llvm-symbolizer that can run

// CHECK-DAG: finished
#include "check.h"

static void allocate_at_each_depth(int depth) {
  free(malloc(1)); // EXPECT: allocs=25
  if (depth)
    allocate_at_each_depth(depth - 1);
}

int main(void) {
  allocate_at_each_depth(24);
  puts("finished");
}
