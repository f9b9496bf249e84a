// Makes `blocks` allocations from `contexts` distinct stacks, and keeps them all until the end.
#include <stdlib.h>

enum { LEVELS = 20 };

// The bits of `path` choose between two call sites at each level.
__attribute__((noinline)) static void *descend(long path, int level) {
  void *volatile block;
  if (level == LEVELS)
    block = malloc(24);
  else if (path >> level & 1)
    __asm__ volatile("# one" : : "r"(block = descend(path, level + 1)));
  else
    __asm__ volatile("# zero" : : "r"(block = descend(path | 1L << level, level + 1)));
  return block;
}

int main(int argc, char **argv) {
  if (argc != 3)
    return 2;
  long blocks = strtol(argv[1], NULL, 10), contexts = strtol(argv[2], NULL, 10);
  void **newest = NULL;
  for (long i = 0; i < blocks; i++) {
    void **block = descend(i % contexts, 0);
    *block = newest;
    newest = block;
  }
  for (void **next; newest; newest = next) {
    next = *newest;
    free(newest);
  }
}
