// Reads functions' types from the debug information.
#include "profile_io/allocator_types.h"

#include <dwarf.h>
#include <stdbool.h>

enum { MAX_NESTING = 16 };

// Gets the type that `die` has or points to, without typedefs and qualifiers. False for void.
static bool type_of(Dwarf_Die *die, Dwarf_Die *type) {
  Dwarf_Attribute attribute;
  return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) &&
         dwarf_peel_type(type, type) == 0;
}

static bool is_void_pointer(Dwarf_Die *type) {
  Dwarf_Die target;
  return dwarf_tag(type) == DW_TAG_pointer_type && !type_of(type, &target);
}

static bool is_integer(Dwarf_Die *type) {
  Dwarf_Attribute attribute;
  Dwarf_Word encoding;
  return dwarf_tag(type) == DW_TAG_base_type &&
         dwarf_formudata(dwarf_attr(type, DW_AT_encoding, &attribute), &encoding) == 0 &&
         (encoding == DW_ATE_signed || encoding == DW_ATE_unsigned);
}

static bool has_allocator_type(Dwarf_Die *function) {
  Dwarf_Die child, type, target;
  bool gives_memory = type_of(function, &type) && is_void_pointer(&type), takes_size = false;
  for (int end = dwarf_child(function, &child); !end; end = dwarf_siblingof(&child, &child)) {
    if (dwarf_tag(&child) != DW_TAG_formal_parameter || !type_of(&child, &type))
      continue;
    takes_size |= is_integer(&type);
    gives_memory |= dwarf_tag(&type) == DW_TAG_pointer_type && type_of(&type, &target) &&
                    is_void_pointer(&target);
  }
  return gives_memory && takes_size;
}

static const char *linkage_name(Dwarf_Die *function) {
  Dwarf_Attribute attribute;
  const char *name =
      dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
  return name ? name : dwarf_diename(function);
}

static void add_children(GHashTable *names, Dwarf_Die *scope, int nesting) {
  Dwarf_Die child;
  for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
    int tag = dwarf_tag(&child);
    if (tag == DW_TAG_namespace && nesting < MAX_NESTING)
      add_children(names, &child, nesting + 1);
    else if (tag == DW_TAG_subprogram && !dwarf_hasattr(&child, DW_AT_declaration) &&
             has_allocator_type(&child) && linkage_name(&child))
      g_hash_table_add(names, (char *)linkage_name(&child));
  }
}

GHashTable *find_allocator_types(Dwarf_Die *unit) {
  GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
  add_children(names, unit, 0);
  return names;
}
