// Nothing that we can see uses this buffer, but MPI or cuBLAS might, if one is loaded.
// RUN: %hip_c %s -o %t && mkdir -p %t.dir
// RUN: %clang -shared -xc /dev/null -o %t.dir/libmpi.so.40 && cp %t.dir/libmpi.so.40 %t.dir/libcublas.so.13
// RUN: %with merged %t && gpu-memprof advise --no-sources %t.prof | FileCheck %s --check-prefix=UNUSED
// RUN: %with merged %t %t.dir/libmpi.so.40
// RUN: gpu-memprof advise %t.prof | FileCheck %s --check-prefix=MPI
// RUN: gpu-memprof advise --no-sources --no-gpu-aware-mpi %t.prof | FileCheck %s --check-prefix=UNUSED
// RUN: %with merged %t %t.dir/libcublas.so.13 && %expect %t.prof
// UNUSED: 4.00 KiB, never used
// MPI: No findings.
// MPI-NEXT: pass --no-gpu-aware-mpi
#include "../device/Inputs/hip_test.h"

#include <dlfcn.h>

int main(int count, char **words) {
  void *buffer = device_bytes(4096); // EXPECT: space=device device=absent finding!=unused
  REQUIRE(count == 1 || dlopen(words[1], RTLD_NOW));
  OK(hipFree(buffer));
}
