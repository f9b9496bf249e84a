// Loops and comparisons for GLib's arrays.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Runs the next statement with `type *name` pointing at each element of a GArray of `type`.
#define EACH(type, name, array)                                                                    \
  for (type *name = (type *)(array)->data,                                                         \
            *name##_end = (array)->len ? name + (array)->len : name;                               \
       name != name##_end; name++)

static inline void *pointer_at_or_null(const GPtrArray *array, size_t index) {
  return index < array->len ? array->pdata[index] : NULL;
}

// Runs the next statement with `type *name` set to each element of a GPtrArray that holds no NULL.
// The statement must not add to the array.
#define EACH_POINTER(type, name, array)                                                            \
  for (type *name = pointer_at_or_null(array, 0), **name##_at = (type **)(array)->pdata; name;     \
       name = pointer_at_or_null(array, ++name##_at - (type **)(array)->pdata))

#define NEW_ARRAY(type) g_array_new(false, true, sizeof(type))
#define LAST(type, array) (&g_array_index(array, type, (array)->len - 1))

// For comparison functions: negative if a < b, positive if a > b.
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
