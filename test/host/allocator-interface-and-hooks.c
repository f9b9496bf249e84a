// The hooks see 100 + 300 bytes in two allocations, and two frees; the block that one of them
// protects stays live. The report path can be moved while the program runs.
// RUN: %build_c -O1 %s -o %t && rm -f %t.moved.* && %t %t.moved && %expect %t.moved.*
#include "check.h"
#include <sanitizer/allocator_interface.h>
#include <sanitizer/common_interface_defs.h>
#include <string.h>

static size_t hooked_bytes, hooked_frees;
static void *protected_block;

static void on_malloc(const volatile void *block, size_t bytes) {
  REQUIRE(__sanitizer_get_allocated_size(block) == bytes);
  hooked_bytes += bytes;
}

static void on_free(const volatile void *block) {
  hooked_frees += __sanitizer_get_ownership(block);
}

int __sanitizer_ignore_free_hook(const volatile void *block) {
  return block == protected_block;
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  __sanitizer_set_report_path(argv[1]);
  REQUIRE(strncmp(__sanitizer_get_report_path(), argv[1], strlen(argv[1])) == 0);
  protected_block = malloc(7); // EXPECT: live_bytes=7
  free(protected_block);

  size_t before = __sanitizer_get_current_allocated_bytes();
  REQUIRE(__sanitizer_install_malloc_and_free_hooks(on_malloc, on_free));
  char *block = malloc(100);
  REQUIRE(__sanitizer_get_current_allocated_bytes() == before + 100);
  REQUIRE(__sanitizer_get_heap_size() >= __sanitizer_get_free_bytes() + 100);
  REQUIRE(__sanitizer_get_allocated_begin(block + 99) == block);
  REQUIRE(!__sanitizer_get_allocated_begin(block + 100) && !__sanitizer_get_ownership(block + 1));
  REQUIRE(!__sanitizer_get_ownership(&before) && __sanitizer_get_estimated_allocated_size(9) >= 9);
  char *grown = realloc(block, 300);
  REQUIRE(grown);
  free(grown);
  __sanitizer_purge_allocator();
  REQUIRE(hooked_bytes == 400 && hooked_frees == 2);
}
