// Doubles an array's capacity when it is full.
#include "base/array.h"

#include <string.h>

enum { MIN_CAPACITY_BYTES = 256 };

void *array_grow(struct array *array, size_t item_bytes, size_t count) {
  size_t used = array->count * item_bytes, needed = used + count * item_bytes;
  if (needed > array->capacity_bytes || !array->items) {
    size_t capacity = max_u64(array->capacity_bytes, MIN_CAPACITY_BYTES);
    while (capacity < needed)
      capacity *= 2;
    void *items = internal_alloc(capacity);
    if (!items)
      return NULL;
    if (array->items)
      memcpy(items, array->items, used);
    internal_free(array->items, array->capacity_bytes);
    array->items = items;
    array->capacity_bytes = capacity;
  }
  array->count += count;
  return memset((char *)array->items + used, 0, count * item_bytes);
}

void array_release(struct array *array) {
  internal_free(array->items, array->capacity_bytes);
  *array = (struct array){0};
}
