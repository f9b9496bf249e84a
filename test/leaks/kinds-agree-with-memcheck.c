// A lost list of 4 nodes of 32 bytes is 32 definitely and 96 indirectly lost; a lost ring of 2 adds
// 32 to each. 300 bytes are held by their middle, and 5,000 by a global, with a node behind them.
// RUN: gcc -gdwarf-4 %s -o %t && gpu-memprof run -q -o %t.prof %t
// RUN: gpu-memprof leaks %t.prof | FileCheck %s
// RUN: gpu-memprof leaks --reachable --top 0 %t.prof | grep '5,000 bytes .* 1 block still reachable'
// RUN: %python %S/Inputs/against_valgrind.py memcheck %t.prof %t
// RUN: %python %S/Inputs/against_valgrind.py massif %t.prof %t

// CHECK:      1. 128 bytes in 4 blocks: 1 definitely lost, 3 indirectly lost (host)
// CHECK-NEXT:    calloc
// CHECK-NEXT:    push {{.*}}.c:
// CHECK-NEXT:    lose_all {{.*}}.c:
// CHECK:      300 bytes in 1 block possibly lost
// CHECK:      definitely lost: 64 bytes in 2 blocks
// CHECK-NEXT: indirectly lost: 128 bytes in 4 blocks
// CHECK-NEXT:   possibly lost: 300 bytes in 1 blocks
// CHECK-NEXT: still reachable: 5,032 bytes in 2 blocks
// CHECK-NEXT:      suppressed: 0 bytes in 0 blocks
#include <stdlib.h>

struct node {
  struct node *next;
  long payload[3];
};
static char *middle;
static struct node **table;

static struct node *push(struct node *next) {
  struct node *node = calloc(1, sizeof *node);
  node->next = next;
  return node;
}

// NOLINTBEGIN(clang-analyzer-unix.Malloc)
static void lose_all(void) {
  struct node *list = NULL, *ring = push(NULL);
  ring->next = push(ring);
  for (int i = 0; i < 4; i++)
    list = push(list);
  middle = calloc(1, 300);
  middle += 100;
  table = calloc(625, sizeof(struct node *));
  table[7] = push(NULL);
}
// NOLINTEND(clang-analyzer-unix.Malloc)

static void clear_stack(void) {
  volatile char junk[1 << 14];
  for (size_t i = 0; i < sizeof junk; i++)
    junk[i] = 0;
}

int main(void) {
  lose_all();
  clear_stack();
}
