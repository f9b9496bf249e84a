// Ten stores to a block of ten ints, from a function that may be in another module.
#include <stdlib.h>

void fill(volatile int *block);

int main(void) {
  volatile int *block = malloc(10 * sizeof(int));
  fill(block);
  free((void *)block);
  return 0;
}
