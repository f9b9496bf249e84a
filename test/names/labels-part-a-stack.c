// One line makes five blocks. Two are "density", one is "flux", one loses its label again and one
// never has any. What was done to a block before its label stays with the block.
// RUN: %build_c -O1 %s -o %t && %profile %t && %expect %t.prof
// RUN: gpu-memprof merge -o %t.merged %t.prof
// RUN: gpu-memprof export --format json %t.merged | %python %S/Inputs/labels.py | FileCheck %s
// CHECK:      - host allocs=2 bytes=9000 at_peak=9000 accesses=0
// CHECK-NEXT: =a"<b>, host allocs=1 bytes=64 at_peak=64 accesses=0
// CHECK-NEXT: density host allocs=2 bytes=3000 at_peak=3000 accesses=3
// CHECK-NEXT: flux host allocs=1 bytes=3000 at_peak=3000 accesses=1
// CHECK-NEXT: pages mapped allocs=1 bytes=8192 at_peak=8192 accesses=None
// CHECK-NEXT: piece pool allocs=1 bytes=100 at_peak=100 accesses=0

// RUN: for view in report 'report --stacks' 'report --tree' live 'export --format html' \
// RUN:     'export --format massif' 'export --format dhat' 'export --format terse'; do \
// RUN:   gpu-memprof $view --space host %t.prof | grep density >%t.out || exit 1; done
// RUN: gpu-memprof export --format pprof %t.prof | zcat -f | grep -ac density
// RUN: for view in leaks advise 'export --format sarif'; do \
// RUN:   gpu-memprof $view %t.prof | grep '=a.*<b>,' >%t.out || exit 1; done
// RUN: gpu-memprof report --match flux %t.prof | FileCheck %s --check-prefix ONE --implicit-check-not density
// ONE: 2.93 KiB {{.*}} "flux"

// Without the flag the calls are empty.
// RUN: %clang -I%build_dir/include %s -o %t.plain && %t.plain
#include <gpu_memprof.h>
#include <stdlib.h>
#include <sys/mman.h>

static char *volatile blocks[5], *volatile lost;
static volatile int count = 5;

int main(void) {
  for (int i = 0; i < count; i++)
    blocks[i] = malloc(1000L * (i + 1)); // EXPECT: space=host contexts=3 allocs=5 frees=5
  *(volatile char *)blocks[0] = 1;
  gpu_memprof_label(blocks[0], "density");
  gpu_memprof_label(blocks[1] + 1999, "density");
  gpu_memprof_label(blocks[2], "wrong");
  gpu_memprof_label(blocks[2], "flux");
  gpu_memprof_label(blocks[3], "gone");
  gpu_memprof_label(blocks[3], NULL);
  gpu_memprof_label((void *)blocks, "in no block");
  gpu_memprof_label(NULL, "nowhere");
  for (int i = 0; i < 3; i++)
    *(volatile char *)blocks[i] = 2;

  gpu_memprof_pool_alloc("arena", blocks[4] + 16, 100);
  gpu_memprof_label(blocks[4] + 20, "piece");
  gpu_memprof_label(mmap(0, 8192, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), "pages");
  lost = malloc(64);
  gpu_memprof_label(lost, "=a\"<b>,");
  lost = NULL;
  for (int i = 0; i < count; i++)
    free(blocks[i]);
}
