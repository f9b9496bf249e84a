// Each function is its own frame 0, and the same checks hold with and without the profiler.
// RUN: %clang -w -fno-builtin -I%inputs %s -o %t.plain && %t.plain
// RUN: %build_c -w -O1 %s -o %t && %profile %t && %expect %t.prof
// NOLINTBEGIN(clang-analyzer-unix.Malloc, clang-diagnostic-*)
#define _GNU_SOURCE
#include "check.h"
#include <errno.h>
#include <malloc.h>
#include <stdint.h>
#include <string.h>

static void check_alignments(void) {
  for (size_t alignment = 8; alignment <= 1 << 28; alignment *= 2) {
    for (size_t size = 1; size < 50000000; size *= 7) {
      void *block = NULL;
      REQUIRE(posix_memalign(&block, alignment, size) == 0 && (uintptr_t)block % alignment == 0);
      REQUIRE(malloc_usable_size(block) >= size);
      touch((char *)block + size - 1, 1);
      free(block);
    }
  }
}

// From a small block to a huge one and back, so through every way of moving.
static void check_realloc_keeps_contents(void) {
  size_t sizes[] = {10, 12, 100, 40000, 40 << 20, 200 << 20, 50 << 20, 3000, 5}, kept = 0;
  char *block = NULL;
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; kept = sizes[i++]) {
    // EXPECT-NEXT: allocs=9 frees=9 peak_bytes=209715200 stack.0.function=realloc
    char *resized = realloc(block, sizes[i]);
    REQUIRE(block = resized);
    REQUIRE(!kept || (block[0] == 'a' && (kept > sizes[i] || block[kept - 1] == 'z')));
    block[0] = 'a', block[sizes[i] - 1] = 'z';
  }
  REQUIRE(!realloc(block, SIZE_MAX / 2) && block[0] == 'a');
  REQUIRE(!realloc(block, 0));
}

static void check_calloc_clears_what_was_used(void) {
  for (size_t size = 16; size < 9000000; size *= 5) {
    free(memset(malloc(size), 1, size));
    char *block = calloc(size, 1);
    REQUIRE(block[0] == 0 && block[size / 2] == 0 && block[size - 1] == 0);
    free(block);
  }
}

int main(void) {
  void *unset = NULL;
  free(calloc(3, 5));             // EXPECT: stack.0.function=calloc max_size=15
  free(reallocarray(NULL, 3, 7)); // EXPECT: stack.0.function=reallocarray max_size=21
  free(memalign(64, 10));         // EXPECT: stack.0.function=memalign max_size=10
  free(aligned_alloc(32, 64));    // EXPECT: stack.0.function=aligned_alloc max_size=64
  free(valloc(10));               // EXPECT: stack.0.function=valloc max_size=10
  free(pvalloc(10));              // EXPECT: stack.0.function=pvalloc max_size=4096
  free(strndup("abcdef", 3));     // EXPECT: stack.0.function=strndup max_size=4

  errno = 0;
  free(malloc(1 << 26));
  REQUIRE(errno == 0);
  REQUIRE(!malloc(SIZE_MAX) && errno == ENOMEM); // EXPECT: contexts=0
  REQUIRE(!calloc(SIZE_MAX / 2, 3) && !reallocarray(NULL, SIZE_MAX / 2, 3));
  REQUIRE(!malloc((size_t)1 << 46) && !memalign(64, SIZE_MAX - 8));
  REQUIRE(posix_memalign(&unset, 24, 8) == EINVAL && !unset);
  REQUIRE((uintptr_t)memalign(48, 8) % 64 == 0);
  check_alignments();
  check_realloc_keeps_contents();
  check_calloc_clears_what_was_used();
}
// NOLINTEND(clang-analyzer-unix.Malloc, clang-diagnostic-*)
