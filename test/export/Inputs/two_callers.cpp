// At the peak, `left` holds 3 blocks of 100,000 bytes and a lambda 1 of 200,000, both through
// `grab`. `left` then frees its own, and the lambda's is lost. Each block is written once, 1 byte.
#include <cstdlib>
#include <gpu_memprof.h>

static char *volatile blocks[4];

static char *grab(size_t bytes) {
  char *block = static_cast<char *>(malloc(bytes));
  *block = 1;
  return block;
}

static void left() {
  for (int i = 0; i < 3; i++)
    blocks[i] = grab(100000);
}

int main() {
  left();
  gpu_memprof_mark("left");
  [] { blocks[3] = grab(200000); }();
  for (int i = 0; i < 3; i++)
    free(blocks[i]);
  blocks[3] = nullptr;
}
