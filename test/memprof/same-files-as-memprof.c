// LLVM's MemProf is the reference: for each set of options, both leave files of the same names and
// kinds, the same kind of output, and the same exit status.
// RUN: %clang -fmemory-profile -g %s -o %t.theirs && %clang_memprof %s -o %t.ours
// RUN: %S/Inputs/outcomes.sh %t.theirs %t.dir >%t.wanted
// RUN: env GPU_MEMPROF_OPTIONS=as_memprof=1 %S/Inputs/outcomes.sh %t.ours %t.dir >%t.got
// RUN: diff %t.wanted %t.got && FileCheck %s <%t.got
// CHECK: status 0, output none, ./memprof.profraw.PID raw
// CHECK: status 0, output none, ./log.PID text
// CHECK: status 0, output raw,{{$}}
//
// RUN: rm -rf %t.dir && %clang_memprof -fgpu-memprof=%t.dir %s -o %t.ours
// RUN: env OMPI_COMM_WORLD_RANK=3 MEMPROF_OPTIONS=as_memprof=1 %t.ours none
// RUN: ls %t.dir | grep -x 'memprof.profraw.[0-9]*' && ls %t.dir | count 1
#include <sanitizer/memprof_interface.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
  free(malloc(8));
  if (strcmp(argv[1], "dump") == 0)
    __memprof_profile_dump();
  if (strcmp(argv[1], "chdir") == 0)
    return chdir("sub");
  if (strcmp(argv[1], "_exit") == 0)
    _exit(3);
  if (strcmp(argv[1], "abort") == 0)
    abort();
}
