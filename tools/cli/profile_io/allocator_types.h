// Finds the functions that are declared as allocators are: they take a size, and return a void * or
// store one through a parameter.
#pragma once

#include <elfutils/libdw.h>
#include <glib.h>

// A new set of the linkage names of those in a unit. The names last as long as the unit.
GHashTable *find_allocator_types(Dwarf_Die *unit);
