// Finds the translation unit that a frame's code came from.
#include "source_lookup/units.h"

#include "support/compile_record.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

struct units {
  GHashTable *by_file;  // struct unit
  GHashTable *binaries; // struct binary, by interned path
};

struct binary {
  int descriptor;
  Dwarf *dwarf;
};

static void close_binary(void *pointer) {
  struct binary *binary = pointer;
  if (binary->dwarf)
    dwarf_end(binary->dwarf);
  if (binary->descriptor >= 0)
    close(binary->descriptor);
  g_free(binary);
}

const char *path_in(const char *directory, const char *file) {
  g_autofree char *folder = g_canonicalize_filename(directory ? directory : ".", NULL);
  g_autofree char *path = g_canonicalize_filename(file, folder);
  return intern(path);
}

struct units *units_new(void) {
  struct units *units = g_new(struct units, 1);
  units->by_file = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  units->binaries = g_hash_table_new_full(NULL, NULL, NULL, close_binary);
  return units;
}

void units_free(struct units *units) {
  g_hash_table_unref(units->by_file);
  g_hash_table_unref(units->binaries);
  g_free(units);
}

static Dwarf *dwarf_of(struct units *units, const char *module) {
  struct binary *binary = g_hash_table_lookup(units->binaries, module);
  if (!binary) {
    binary = g_new0(struct binary, 1);
    binary->descriptor = open(module, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    binary->dwarf = binary->descriptor < 0 ? NULL : dwarf_begin(binary->descriptor, DWARF_C_READ);
    g_hash_table_insert(units->binaries, (char *)module, binary);
  }
  return binary->dwarf;
}

static bool find_in_dwarf(Dwarf *dwarf, uint64_t address, struct unit *unit) {
  Dwarf_Die die;
  for (Dwarf_CU *at = NULL; dwarf && !dwarf_get_units(dwarf, at, &at, NULL, NULL, &die, NULL);) {
    if (dwarf_haspc(&die, address) != 1 || !unit_text(&die, DW_AT_name))
      continue;
    const char *directory = unit_text(&die, DW_AT_comp_dir);
    const char *command = recorded_command(&die);
    *unit = (struct unit){path_in(directory, unit_text(&die, DW_AT_name)), path_in(directory, "."),
                          command ? intern(command) : NULL};
    return true;
  }
  return false;
}

const struct unit *unit_of(struct units *units, const struct frame *frame) {
  struct unit found;
  if (!find_in_dwarf(dwarf_of(units, frame->module), frame->offset, &found)) {
    g_autofree char *folder = g_path_get_dirname(frame->file);
    found = (struct unit){path_in(NULL, frame->file), .directory = path_in(folder, ".")};
  }
  struct unit *unit = g_hash_table_lookup(units->by_file, found.file);
  if (!unit && g_file_test(found.file, G_FILE_TEST_IS_REGULAR)) {
    unit = g_memdup2(&found, sizeof found);
    g_hash_table_insert(units->by_file, (char *)found.file, unit);
  }
  return unit;
}
