// One wrapper allocates a table of 48 MiB and a grid of 32 MiB. Each of 3 launches has 1,024 items,
// which read 1 int of the table (3 * 4 KiB = 12 KiB) and add it to 8,192 ints of the grid. The table is
// set (48 MiB), and 4 bytes are copied into it and out of it. Its ints are 0x01010101 but for the
// first, which is 7: so the grid's first int ends as 3 * 7, and its last as 3 * 0x01010101.
// RUN: rm -rf %t && mkdir %t && cd %t && cp %s job.hip
// RUN: %hip_lean -O2 -fgpu-memprof job.hip -o profiled && %profile ./profiled | FileCheck %s
// CHECK: grid 21 50529027, table 7
// DEFINE: %{small} = env GPU_MEMPROF_CPU_MEMORY_MIB=64
// RUN: %{small} GPU_MEMPROF_OPTIONS=output=full.prof not ./profiled | FileCheck %s --check-prefix=FULL
// FULL: out of memory
// RUN: not %placement full.prof 2>err && grep "ran out of memory before any kernel ran" err
//
// RUN: %placement -o job.place %t.prof 2>&1 | FileCheck %s --check-prefix=EXPORT
// EXPORT: Move 48.0 MiB from {{.*}}main job.hip:{{.*}}; a move frees 48.0 MiB, and puts 12.0 KiB of kernels' traffic and up to 48.0 MiB of copies and sets on the bus
// EXPORT-NEXT: Moved: 48.0 MiB at 1 of 2 sites, with up to 48.0 MiB on the bus. The peak of 80.0 MiB becomes at most 32.0 MiB on a device.
//
// The placed program has no profiler, and may be built in another way than the profiled one.
// RUN: for flags in -O0 "-O2 -flto"; do \
// RUN:   %hip_lean $flags -fgpu-memprof-place=job.place job.hip -o placed 2>&1 | FileCheck %s --check-prefix=LINK && \
// RUN:   %{small} ./placed | FileCheck %s || exit; done
// LINK-NOT: warning
// LINK: job.place: 50331648 of 50331648 bytes move to host memory (100%), at 1 of 1 sites
// RUN: llvm-readelf -d placed | FileCheck %s --check-prefix=ALONE --implicit-check-not=libgpu-memprof
// ALONE: libgpu-memprof-cpu-device.so
//
// The file names only the program's own calls, so that it serves other runtimes too.
// RUN: grep -E '^move 50331648 _ZL11device_intsm\+2:9 main\+1:16 ;' job.place
//
// A profile of it shows where the buffers went.
// RUN: %hip_lean -O2 -fgpu-memprof -fgpu-memprof-place=job.place job.hip -o placed && %profile ./placed
// RUN: gpu-memprof report --space pinned %t.prof | FileCheck %s --check-prefix=PINNED --implicit-check-not=place.c
// PINNED: 48.0 MiB {{.*}}job.hip
//
// The file may be saved with a byte order mark and CRLF. A damaged one is refused.
// RUN: (printf '\xef\xbb\xbf'; sed 's/$/\r/' job.place) >saved.place
// DEFINE: %{object} = %hip_lean -O2 -c job.hip
// RUN: %{object} -fgpu-memprof-place=saved.place
// RUN: gpu-memprof-clang++ -fgpu-memprof-place=saved.place job.o -o placed && %{small} ./placed | FileCheck %s
// RUN: sed 's/ ;.*//' job.place >cut.place
// RUN: not %{object} -fgpu-memprof-place=cut.place 2>err && grep "cut.place:3: no ';' ends the calls" err
// RUN: not %{object} -fgpu-memprof-place=%t.prof 2>err && grep "is not a placement file; make one with" err
// RUN: not %{object} -fgpu-memprof-place=none 2>err && grep "cannot read none: No such file" err
//
// With one line more in main, the grid's call is gone, and the table's stands in its place.
// RUN: sed -i 's/^int main() {/&\n/' job.hip
// RUN: %hip_lean -O2 -fgpu-memprof-place=job.place job.hip 2>&1 | FileCheck %s --check-prefix=EDITED
// EDITED: warning: main lacks a call that was profiled, so the wrong buffer may be moved
// EDITED: 0 of 50331648 bytes move
#include "lean_hip.h"

#include <stdio.h>
#include <stdlib.h>

constexpr size_t MiB = 1 << 20, items = 1024, each = 32 * MiB / sizeof(int) / items;

__global__ void add(int *grid, const int *table) {
  size_t item = blockIdx.x * blockDim.x + threadIdx.x;
  int step = table[item];
  for (size_t i = 0; i < each; ++i)
    grid[i * items + item] += step;
}

static void check(hipError_t result) {
  if (result == hipErrorOutOfMemory)
    puts("out of memory");
  if (result != hipSuccess)
    exit(1);
}

static int *device_ints(size_t bytes) {
  int *ints;
  check(hipMalloc(&ints, bytes));
  return ints;
}

int main() {
  int *table = device_ints(48 * MiB);
  int *grids = device_ints(32 * MiB);
  int seven = 7, first, last, kept;
  check(hipMemset(table, 1, 48 * MiB));
  check(hipMemset(grids, 0, 32 * MiB));
  check(hipMemcpy(table, &seven, sizeof seven, hipMemcpyHostToDevice));
  for (int round = 0; round < 3; ++round)
    add<<<items / 256, 256>>>(grids, table);
  check(hipMemcpy(&first, grids, sizeof first, hipMemcpyDeviceToHost));
  check(hipMemcpy(&last, grids + each * items - 1, sizeof last, hipMemcpyDeviceToHost));
  check(hipMemcpy(&kept, table, sizeof kept, hipMemcpyDeviceToHost));
  check(hipFree(table));
  check(hipFree(grids));
  printf("grid %d %d, table %d\n", first, last, kept);
}
