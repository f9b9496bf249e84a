// Loops and comparisons for GLib's arrays.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Runs the next statement with `type *name` pointing at each element of a GArray of `type`.
#define EACH(type, name, array)                                                                    \
  for (type *name = (type *)(array)->data,                                                         \
            *name##_end = (array)->len ? name + (array)->len : name;                               \
       name != name##_end; name++)

// Runs the next statement with `type *name` set to each element of a GPtrArray that holds no NULL.
#define EACH_POINTER(type, name, array)                                                            \
  for (type * name, **name##_at = (type **)(array)->pdata;                                         \
       name##_at && name##_at != (type **)(array)->pdata + (array)->len && (name = *name##_at);    \
       name##_at++)

#define NEW_ARRAY(type) g_array_new(false, true, sizeof(type))
#define LAST(type, array) (&g_array_index(array, type, (array)->len - 1))

// For comparison functions: negative if a < b, positive if a > b.
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
