// usage: reports DEPTH. Allocates from 10^DEPTH different call stacks, and loses one block in 100.
#include <stdlib.h>

static char *volatile kept[100000];
static unsigned taken;

static void descend(int depth);

#define STEP(name)                                                                                 \
  static void name(int depth) {                                                                    \
    if (depth) {                                                                                   \
      descend(depth);                                                                              \
      return;                                                                                      \
    }                                                                                              \
    char *block = malloc(16 + taken * 7919 % 4096);                                                \
    block[0] = 1;                                                                                  \
    taken++;                                                                                       \
    kept[taken % 100 ? taken % 100000 : 0] = block;                                                \
  }
STEP(parse)
STEP(check)
STEP(lower)
STEP(fold)
STEP(split)
STEP(merge)
STEP(pack)
STEP(sort)
STEP(emit)
STEP(link)

static void descend(int depth) {
  void (*const steps[])(int) = {parse, check, lower, fold, split, merge, pack, sort, emit, link};
  for (int i = 0; i < 10; i++)
    steps[i](depth - 1);
}

int main(int argc, char **argv) {
  descend(argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1);
}
