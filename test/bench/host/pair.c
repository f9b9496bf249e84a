// usage: pair COUNT. Allocates and frees a small block that many times, four calls deep.
#include <stdlib.h>

static void *volatile block;

__attribute__((noinline)) static void pair(int depth) {
  if (depth) {
    pair(depth - 1);
    __asm__ volatile(""); // No tail call.
    return;
  }
  block = malloc(40);
  free(block);
}

int main(int argc, char **argv) {
  for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 1; left; left--)
    pair(3);
}
