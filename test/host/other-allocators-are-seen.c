// Blocks from an allocator's own entry points are counted and may go to free, whether it is a shared
// library, an archive or a whole archive, and in a program that was not rebuilt.
// RUN: for link in -ljemalloc '-l:libjemalloc_pic.a -lm' \
// RUN:     '-Wl,--whole-archive -l:libjemalloc_pic.a -Wl,--no-whole-archive -lstdc++ -lm'; do \
// RUN:   %build_c -DJE %s $link -o %t && %profile %t && %expect %t.prof && \
// RUN:   %expect %t.prof --prefix JE || exit 1; done
// RUN: %clang -g -I%inputs -DJE %s -ljemalloc -o %t && gpu-memprof run -q -o %t.prof %t
// RUN: %expect %t.prof && %expect %t.prof --prefix JE
// RUN: for link in -ltcmalloc_minimal '-l:libtcmalloc_minimal.a -lstdc++ -lm'; do \
// RUN:   %build_c -DTC %s $link -o %t && %profile %t && %expect %t.prof && \
// RUN:   %expect %t.prof --prefix TC || exit 1; done
// RUN: %build_c -DMI %s -lmimalloc -o %t && %profile %t && %expect %t.prof
// RUN: %expect %t.prof --prefix MI

// A link with an archive wraps every such entry point.
// RUN: llvm-nm -Dj --defined-only %lib_dir/libgpu-memprof.so >%t.names
// RUN: grep -E '^(mi_|tc_|[a-z]*allocx$|_Z[nd][wal])' %t.names | grep -v hot_cold | sed s/^/--wrap=/ \
// RUN:   | not grep -vxFf %lib_dir/wrap-allocator.rsp
#include "check.h"

#include <stdint.h>
#include <stdlib.h>

#if defined(JE)
#include <jemalloc/jemalloc.h>

static void use_own_entry_points(void) {
  char *block =
      mallocx(100, MALLOCX_ALIGN(256) | MALLOCX_ZERO); // JE: allocs=1 frees=1 max_size=100
  REQUIRE((uintptr_t)block % 256 == 0 && !block[99] && sallocx(block, 0) >= 100);
  block[0] = 7;
  block = rallocx(block, 300, MALLOCX_ZERO); // JE: allocs=1 frees=1 max_size=300
  REQUIRE(block[0] == 7 && !block[299]);
  sdallocx(block, 300, 0);
  free(mallocx(50, 0)); // JE: allocs=1 frees=1
  const char *version;
  REQUIRE(mallctl("version", (void *)&version, &(size_t){sizeof version}, NULL, 0) == 0);
}
#elif defined(TC)
#include <gperftools/tcmalloc.h>

static void use_own_entry_points(void) {
  char *block = tc_calloc(10, 10); // TC: allocs=1 frees=1 max_size=100
  REQUIRE(!block[99] && tc_version(NULL, NULL, NULL));
  tc_free_sized(block, 100);
  free(tc_malloc(50)); // TC: allocs=1 frees=1
}
#elif defined(MI)
#include <mimalloc.h>

static void use_own_entry_points(void) {
  char *block = mi_zalloc_aligned(100, 256); // MI: allocs=1 frees=1 max_size=100
  REQUIRE((uintptr_t)block % 256 == 0 && !block[99]);
  mi_free(block);
  free(mi_strdup("text")); // MI: allocs=1 frees=1 max_size=5
  // A heap of its own is left to it.
  mi_heap_t *heap = mi_heap_new();
  mi_free(mi_realloc(mi_heap_malloc(heap, 10), 2000));
  free(mi_heap_malloc(heap, 10));
  mi_heap_delete(heap);
}
#else
static void use_own_entry_points(void) {}
#endif

static void *volatile lost;

int main(void) {
  lost = malloc(1000); // EXPECT: allocs=1 leaks.definitely.bytes=1000
  lost = NULL;
  use_own_entry_points();
}
