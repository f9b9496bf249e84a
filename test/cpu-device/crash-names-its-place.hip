// A crash in a kernel names the kernel, the work-item and the source line, and the process then
// dies of the signal that it would have died of. Work-item 70 is lane 6 of a group's second wave.
// DEFINE: %{check} = \
// DEFINE:   not --crash %t load 2>&1 | FileCheck %s --check-prefix=LOAD && \
// DEFINE:   not --crash %t store 2>&1 | FileCheck %s --check-prefix=STORE && \
// DEFINE:   not --crash %t recurse 2>&1 | FileCheck %s --check-prefix=RECURSE
// RUN: %hip_cpu -g -O2 %s -o %t && %{check}
// RUN: %hip_cpu -g -O0 %s -o %t && %{check}
// RUN: %hip_memprof -O2 %s -o %t && export GPU_MEMPROF_OPTIONS=output=%t.prof && %{check}
#include "Inputs/expect.h"

#include <sys/mman.h>

#include <string>

__device__ __attribute__((noinline)) int first_of(const int *values) {
  // LOAD: kernel load(int**) used the invalid address 0x10 in work-item (6, 2, 0) of group (1, 0, 0)
  // LOAD-NEXT: at {{.*}}crash-names-its-place.hip:[[@LINE+1]]
  return *values;
}

__global__ void load(int **rows) {
  int item = threadIdx.y * 32 + threadIdx.x;
  // LOAD-NEXT: called from {{.*}}crash-names-its-place.hip:[[@LINE+1]]
  *rows[0] = first_of(rows[blockIdx.x == 1 && item == 70]);
}

__global__ void store(int *values) {
  // STORE: kernel store(int*) used the invalid address 0x{{[0-9a-f]+}}000 in work-item (70, 0, 0) of group (0, 0, 0)
  // STORE-NEXT: at {{.*}}crash-names-its-place.hip:[[@LINE+1]]
  values[threadIdx.x] = 1;
}

__device__ __attribute__((noinline)) void descend(volatile int *above) {
  volatile int here = *above + 1;
  // RECURSE: kernel recurse(int*) overflowed its stack in work-item (70, 0, 0) of group (0, 0, 0)
  // RECURSE: called from {{.*}}crash-names-its-place.hip:[[@LINE+2]]
  if (here)
    descend(&here);
  *above = here;
}

__global__ void recurse(int *value) {
  if (threadIdx.x == 70)
    descend(value);
}

// Room for 70 integers, before a page that cannot be used.
static int *seventy_integers() {
  constexpr size_t page = 4096;
  char *pages = (char *)mmap(nullptr, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT(mprotect(pages, page, PROT_READ | PROT_WRITE) == 0);
  return (int *)(pages + page) - 70;
}

int main(int, char **argv) {
  std::string kernel = argv[1];
  int **rows = zeros<int *>(2);
  rows[0] = zeros<int>(1);
  rows[1] = (int *)0x10;
  if (kernel == "load")
    load<<<2, dim3(32, 4)>>>(rows);
  else if (kernel == "store")
    store<<<1, 128>>>(seventy_integers());
  else
    recurse<<<1, 128>>>(rows[0]);
  finish();
}
