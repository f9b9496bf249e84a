// The process's mappings, from /proc/self/maps.
#pragma once

#include "base/compiler.h"

struct proc_mapping {
  uintptr_t start, end;
  const char *permissions; // Starts with three letters such as "rw-".
  const char *name;        // A path, a word in brackets, or empty.
};

// Visits them in order of address; the strings last only for the visit. Returns false if the list
// cannot be read.
bool proc_maps_visit(void (*visit)(const struct proc_mapping *mapping, void *data), void *data);
