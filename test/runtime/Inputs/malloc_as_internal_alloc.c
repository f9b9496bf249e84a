// Internal memory for tests of the runtime's parts. The real one maps addresses that the sanitizers use.
#include "base/internal_alloc.h"

#include <stdlib.h>

void *internal_alloc(size_t bytes) {
  return calloc(1, bytes);
}

void internal_free(void *memory, size_t bytes) {
  (void)bytes;
  free(memory);
}
