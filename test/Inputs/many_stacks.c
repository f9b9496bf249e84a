// usage: many_stacks N. Loses one block of 64 bytes from each of N stacks, all on one line, and then
// 1,000 bytes from one stack on another.
#include <stdlib.h>

static void *volatile sink;

static void descend(long path, int depth) {
  if (!depth)
    sink = malloc(64);
  else if (path & 1)
    descend(path >> 1, depth - 1); // NOLINT(bugprone-branch-clone): each makes another stack.
  else
    descend(path >> 1, depth - 1);
}

int main(int argc, char **argv) {
  for (long path = 0; path < strtol(argv[argc - 1], NULL, 10); path++)
    descend(path, 20);
  sink = malloc(1000);
  sink = NULL;
}
