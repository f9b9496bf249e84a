// Finds system headers by the include folders in each unit's recorded command line. A file belongs
// to the deepest folder that holds it, so -I keeps a folder the user's inside an -isystem one. That
// does not hold inside ROCm or CUDA, whose subfolders builds often name with -I.
#include "profile_io/system_headers.h"

#include "profile_io/allocator_types.h"
#include "support/arrays.h"
#include "support/compile_record.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Where several name the same folder, the last of these wins, as it does in the compiler.
enum folder_kind { FOLDER_NONE, FOLDER_USER, FOLDER_SYSTEM, FOLDER_OF_TOOLKIT, FOLDER_OF_SOURCE };

struct compile_unit {
  Dwarf_Die die;
  GHashTable *folders;         // enum folder_kind, by path. NULL until it is needed.
  GHashTable *allocator_types; // The same.
};

struct code_range {
  uint64_t start, end;
  struct compile_unit *unit;
};

struct system_headers {
  int descriptor;
  Dwarf *dwarf;
  GPtrArray *units;
  GArray *ranges; // struct code_range, by address.
};

// The folder is joined to the option or follows it. A longer option comes before its prefix.
static const struct {
  const char *option, *subfolder;
  enum folder_kind kind;
} folder_options[] = {
    {"-I", ".", FOLDER_USER},
    {"-iquote", ".", FOLDER_USER},
    {"-isystem-after", ".", FOLDER_SYSTEM},
    {"-isystem", ".", FOLDER_SYSTEM},
    {"-idirafter", ".", FOLDER_SYSTEM},
    {"-cxx-isystem", ".", FOLDER_SYSTEM},
    {"-c-isystem", ".", FOLDER_SYSTEM},
    {"--sysroot=", "usr/include", FOLDER_SYSTEM},
    {"--rocm-path=", "include", FOLDER_OF_TOOLKIT},
    {"--hip-path=", "include", FOLDER_OF_TOOLKIT},
    {"--cuda-path=", "include", FOLDER_OF_TOOLKIT},
};

static void keep_folder(struct compile_unit *unit, const char *path, enum folder_kind kind) {
  if (kind > GPOINTER_TO_UINT(g_hash_table_lookup(unit->folders, path)))
    g_hash_table_insert(unit->folders, g_strdup(path), GUINT_TO_POINTER(kind));
}

// A frame's file may be spelled with or without links.
static void add_folder(struct compile_unit *unit, const char *path, enum folder_kind kind) {
  const char *directory = unit_text(&unit->die, DW_AT_comp_dir);
  g_autofree char *joined = g_path_is_absolute(path) || !directory
                                ? g_strdup(path)
                                : g_build_filename(directory, path, NULL);
  g_autofree char *lexical = g_canonicalize_filename(joined, NULL);
  g_autofree char *real = realpath(joined, NULL);
  keep_folder(unit, lexical, kind);
  if (real)
    keep_folder(unit, real, kind);
}

static void add_option(struct compile_unit *unit, const char *word, const char *next_word) {
  for (size_t i = 0; i < G_N_ELEMENTS(folder_options); i++) {
    if (!g_str_has_prefix(word, folder_options[i].option))
      continue;
    const char *joined = word + strlen(folder_options[i].option);
    g_autofree char *path =
        g_build_filename(*joined ? joined : next_word, folder_options[i].subfolder, NULL);
    add_folder(unit, path, folder_options[i].kind);
    return;
  }
}

// With -gsplit-dwarf, the command and the source's name are in the .dwo file.
static Dwarf_Die full_unit(Dwarf_Die *unit) {
  uint8_t type;
  Dwarf_Die split;
  bool is_split = dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
                  type == DW_UT_skeleton && split.addr;
  return is_split ? split : *unit;
}

static void read_folders(struct compile_unit *unit) {
  unit->folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Dwarf_Die die = full_unit(&unit->die);
  const char *command = recorded_command(&die), *source = unit_text(&die, DW_AT_name);
  if (!command || !source)
    return;
  g_auto(GStrv) words = recorded_words(command);
  for (char **word = words; *word; word++) {
    // The compiler proper is given a folder as -Xclang OPTION -Xclang FOLDER.
    char **next = g_strcmp0(word[1], "-Xclang") == 0 ? word + 2 : word + 1;
    add_option(unit, *word, *next ? *next : "");
  }
  g_autofree char *source_folder = g_path_get_dirname(source);
  add_folder(unit, source_folder, FOLDER_OF_SOURCE);
}

static void free_unit(void *data) {
  struct compile_unit *unit = data;
  g_clear_pointer(&unit->folders, g_hash_table_unref);
  g_clear_pointer(&unit->allocator_types, g_hash_table_unref);
  g_free(unit);
}

static void close_dwarf(struct system_headers *headers) {
  g_clear_pointer(&headers->dwarf, dwarf_end);
  if (headers->descriptor >= 0)
    close(headers->descriptor);
  headers->descriptor = -1;
}

static bool open_dwarf(struct system_headers *headers, const char *path) {
  close_dwarf(headers);
  headers->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (headers->descriptor >= 0)
    headers->dwarf = dwarf_begin(headers->descriptor, DWARF_C_READ);
  return headers->dwarf;
}

// The name in the open binary's .gnu_debuglink, as a new string, or NULL.
static char *debug_link(const struct system_headers *headers) {
  Elf *elf = elf_begin(headers->descriptor, ELF_C_READ_MMAP, NULL);
  GElf_Word checksum;
  char *name = elf ? g_strdup(dwelf_elf_gnu_debuglink(elf, &checksum)) : NULL;
  elf_end(elf);
  return name;
}

static void open_split_dwarf(struct system_headers *headers, const char *binary,
                             const char *build_id, char **debug_dirs) {
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *link = debug_link(headers), *folder = g_path_get_dirname(binary);
  if (link) {
    g_ptr_array_add(paths, g_build_filename(folder, link, NULL));
    g_ptr_array_add(paths, g_build_filename(folder, ".debug", link, NULL));
  }
  char *usual_dirs[] = {"/usr/lib/debug", NULL};
  for (char **dir = debug_dirs ? debug_dirs : usual_dirs; *dir; dir++) {
    if (strlen(build_id) > 2)
      g_ptr_array_add(paths,
                      g_strdup_printf("%s/.build-id/%.2s/%s.debug", *dir, build_id, build_id + 2));
    if (link)
      g_ptr_array_add(paths, g_build_filename(*dir, folder, link, NULL));
  }
  EACH_POINTER (char, path, paths)
    if (open_dwarf(headers, path))
      return;
}

static void add_unit(struct system_headers *headers, const Dwarf_Die *die) {
  struct compile_unit *unit = g_new0(struct compile_unit, 1);
  unit->die = *die;
  g_ptr_array_add(headers->units, unit);
  Dwarf_Addr base, start, end;
  ptrdiff_t next = dwarf_ranges(&unit->die, 0, &base, &start, &end);
  for (; next > 0; next = dwarf_ranges(&unit->die, next, &base, &start, &end)) {
    struct code_range range = {start, end, unit};
    // Code that the linker dropped is at 0.
    if (start && start < end)
      g_array_append_val(headers->ranges, range);
  }
}

static int compare_starts(const void *a, const void *b) {
  return COMPARE(((const struct code_range *)a)->start, ((const struct code_range *)b)->start);
}

struct system_headers *system_headers_read(const char *binary, const char *build_id,
                                           char **debug_dirs) {
  struct system_headers *headers = g_new(struct system_headers, 1);
  *headers =
      (struct system_headers){.descriptor = -1,
                              .units = g_ptr_array_new_with_free_func(free_unit),
                              .ranges = g_array_new(false, false, sizeof(struct code_range))};
  if (!open_dwarf(headers, binary))
    open_split_dwarf(headers, binary, build_id, debug_dirs);
  Dwarf_Die die;
  Dwarf_CU *at = NULL;
  while (headers->dwarf && dwarf_get_units(headers->dwarf, at, &at, NULL, NULL, &die, NULL) == 0)
    add_unit(headers, &die);
  g_array_sort(headers->ranges, compare_starts);
  return headers;
}

void system_headers_free(struct system_headers *headers) {
  g_array_unref(headers->ranges);
  g_ptr_array_unref(headers->units);
  close_dwarf(headers);
  g_free(headers);
}

static int compare_address(const void *key, const void *item) {
  uint64_t address = *(const uint64_t *)key;
  const struct code_range *range = item;
  return (address >= range->end) - (address < range->start);
}

static bool is_in_system_folder(const struct compile_unit *unit, const char *file) {
  g_autofree char *path = g_canonicalize_filename(file, NULL);
  enum folder_kind deepest = FOLDER_NONE;
  for (char *slash = strrchr(path, '/'); slash; slash = strrchr(path, '/')) {
    *slash = '\0';
    enum folder_kind kind = GPOINTER_TO_UINT(g_hash_table_lookup(unit->folders, path));
    if (deepest == FOLDER_NONE || (deepest == FOLDER_USER && kind == FOLDER_OF_TOOLKIT))
      deepest = kind;
  }
  return deepest == FOLDER_SYSTEM || deepest == FOLDER_OF_TOOLKIT;
}

static struct compile_unit *unit_at(const struct system_headers *headers, uint64_t address) {
  const GArray *ranges = headers->ranges;
  const struct code_range *range =
      ranges->len ? bsearch(&address, ranges->data, ranges->len, sizeof *range, compare_address)
                  : NULL;
  return range ? range->unit : NULL;
}

bool is_system_header(struct system_headers *headers, uint64_t address, const char *file) {
  struct compile_unit *unit = *file ? unit_at(headers, address) : NULL;
  if (!unit)
    return false;
  if (!unit->folders)
    read_folders(unit);
  return is_in_system_folder(unit, file);
}

bool is_allocator_type(struct system_headers *headers, uint64_t address, const char *function) {
  struct compile_unit *unit = unit_at(headers, address);
  if (!unit)
    return false;
  if (!unit->allocator_types) {
    Dwarf_Die die = full_unit(&unit->die);
    unit->allocator_types = find_allocator_types(&die);
  }
  return g_hash_table_contains(unit->allocator_types, function);
}
