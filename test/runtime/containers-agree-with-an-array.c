// The hash table and the range set take 100,000 random insertions and removals under
// AddressSanitizer. After each, a random lookup must agree with a plain array.
// RUN: cd %source_dir/runtime && %clang -g -O1 -fsanitize=address -I. -I%inputs \
// RUN:   base/hash_table.c base/range_set.c %S/Inputs/malloc_as_internal_alloc.c %s -o %t && %t
#include "base/hash_table.h"
#include "base/range_set.h"
#include "check.h"

// Range i is [16 * i, 16 * i + 8), and its key is i + 1.
enum { COUNT = 1000, PITCH = 16, LENGTH = 8 };
static struct range_node nodes[COUNT];
static bool is_in[COUNT];

static size_t random_below(size_t limit) {
  static unsigned state = 1;
  state = state * 1664525 + 1013904223;
  return (state >> 8) % limit;
}

int main(void) {
  struct hash_table table = {0};
  struct range_node *set = NULL;
  size_t count = 0;
  for (int step = 0; step < 100000; step++) {
    size_t i = random_below(COUNT);
    if (is_in[i]) {
      hash_table_remove(&table, i + 1);
      range_set_remove(&set, &nodes[i]);
      count--;
    } else {
      nodes[i] = (struct range_node){.start = PITCH * i, .end = PITCH * i + LENGTH};
      REQUIRE(hash_table_put(&table, i + 1, &nodes[i]));
      range_set_insert(&set, &nodes[i]);
      count++;
    }
    is_in[i] = !is_in[i];

    size_t address = random_below(COUNT * PITCH), at = address / PITCH;
    struct range_node *expected = is_in[at] ? &nodes[at] : NULL;
    REQUIRE(table.count == count && hash_table_get(&table, at + 1) == expected);
    REQUIRE(range_set_find(set, address, address + 1) ==
            (address % PITCH < LENGTH ? expected : NULL));
  }
  hash_table_release(&table);
}
