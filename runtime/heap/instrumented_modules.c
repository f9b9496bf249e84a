// Tells whether all of the program's own code counts its accesses.
//
// That holds if the executable is instrumented, and if each instrumented module passes two checks.
// Its symbol table names no more source files than have called instrumented_modules_add_unit. And
// each library that it needs is instrumented too, or is known not to access the program's blocks.
#include "heap/instrumented_modules.h"

#include "base/file_io.h"
#include "base/fork.h"
#include "base/prefix.h"
#include "base/real_function.h"
#include "base/reentrancy.h"
#include "heap/access_counters.h"
#include "heap/heap.h"
#include "profile/record_source.h"
#include "stacks/module_counts.h"
#include "stacks/modules.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>

static atomic_bool all_code_is_instrumented, calls_uncounted_code;

static struct lock lock;
CLEAR_IN_CHILD(lock);
static struct module_counts unit_counts; // Of instrumented translation units.

static const char *const runtime_libraries[] = {
    "libc.so",   "libm.so",        "libdl.so",    "libpthread.so", "librt.so",    "ld-linux",
    "libgcc_s.", "libstdc++",      "libc++",      "libunwind.so",  "libatomic.",  "libomp.so",
    "libcudart", "libgpu-memprof", "libamdhip64", "libjemalloc",   "libtcmalloc", "libmimalloc",
    "libroctx",  "libnvToolsExt",  NULL};
static const char *const startup_files[] = {
    "crt",     "Scrt1.",          "abi-note.",   "init.c", "elf-init.",
    "atexit.", "pthread_atfork.", "directory.S", NULL};

static bool is_inside(const Elf64_Shdr *section, size_t file_bytes) {
  return section->sh_offset <= file_bytes && section->sh_size <= file_bytes - section->sh_offset;
}

// SIZE_MAX for a file that was stripped.
static size_t count_source_files(const char *file, size_t bytes) {
  const Elf64_Ehdr *header = (const void *)file;
  if (bytes < sizeof *header || header->e_shoff > bytes ||
      header->e_shnum > (bytes - header->e_shoff) / sizeof(Elf64_Shdr))
    return SIZE_MAX;
  const Elf64_Shdr *sections = (const void *)(file + header->e_shoff), *table = sections;
  while (table < sections + header->e_shnum && table->sh_type != SHT_SYMTAB)
    table++;
  if (table == sections + header->e_shnum || table->sh_link >= header->e_shnum ||
      !is_inside(table, bytes) || !is_inside(&sections[table->sh_link], bytes))
    return SIZE_MAX;
  const Elf64_Shdr *names = &sections[table->sh_link];
  const Elf64_Sym *symbols = (const void *)(file + table->sh_offset);
  size_t count = 0;
  for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++)
    count += ELF64_ST_TYPE(symbols[i].st_info) == STT_FILE && symbols[i].st_name &&
             symbols[i].st_name < names->sh_size &&
             !starts_with_any(file + names->sh_offset + symbols[i].st_name, startup_files);
  return count ? count : SIZE_MAX;
}

static bool has_only_these_units(const char *path, size_t units) {
  size_t bytes;
  char *file = map_whole_file(path, 0, &bytes);
  if (!file)
    return false;
  size_t source_files = count_source_files(file, bytes);
  munmap(file, bytes);
  return source_files <= units;
}

static size_t units_of(const struct link_map *module) {
  guarded_lock(&lock);
  size_t units = module_counts_get(&unit_counts, (uintptr_t)module);
  guarded_unlock(&lock);
  return units;
}

bool is_in_instrumented_module(uintptr_t address) {
  fork_check();
  uintptr_t module = module_key(address);
  return module && units_of((const struct link_map *)module);
}

static bool is_covered_library(const char *name) {
  for (const struct link_map *module = _r_debug.r_map; module; module = module->l_next)
    if (strcmp(basename(module->l_name), basename(name)) == 0 && units_of(module))
      return true;
  return starts_with_any(basename(name), runtime_libraries);
}

static bool needs_only_covered(const struct link_map *module) {
  uintptr_t names = 0;
  for (const Elf64_Dyn *entry = module->l_ld; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == DT_STRTAB)
      names = entry->d_un.d_ptr;
  if (names < module->l_addr) // The loader does not relocate a read-only dynamic section.
    names += module->l_addr;
  for (const Elf64_Dyn *entry = module->l_ld; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == DT_NEEDED && !is_covered_library((const char *)(names + entry->d_un.d_val)))
      return false;
  return true;
}

// Runs once, inside dl_iterate_phdr, whose lock keeps the list of modules still.
static int check_modules(struct dl_phdr_info *first, size_t size, void *unused) {
  (void)first, (void)size, (void)unused;
  bool is_whole = units_of(_r_debug.r_map);
  for (const struct link_map *module = _r_debug.r_map; module && is_whole; module = module->l_next)
    is_whole = !units_of(module) ||
               (needs_only_covered(module) &&
                has_only_these_units(*module->l_name ? module->l_name : "/proc/self/exe",
                                     units_of(module)));
  all_code_is_instrumented = is_whole;
  return 1;
}

static void drain_pending(void) {
  bool was_own_work = own_work_begin();
  dl_iterate_phdr(check_modules, NULL);
  own_work_end(was_own_work);
}

void instrumented_modules_add_unit(uintptr_t address) {
  static struct record_source source = {.drain_pending = drain_pending};
  static atomic_flag is_source_added = ATOMIC_FLAG_INIT;
  if (!atomic_flag_test_and_set(&is_source_added))
    record_source_add(&source);
  guarded_lock(&lock);
  module_counts_add(&unit_counts, address);
  guarded_unlock(&lock);
}

void instrumented_modules_forget_unloaded(void) {
  guarded_lock(&lock);
  module_counts_forget_unloaded(&unit_counts);
  guarded_unlock(&lock);
}

void instrumented_modules_note_uncounted_code(void) {
  calls_uncounted_code = true;
}

uint64_t host_measured(void) {
  uint64_t measured = owns_malloc() ? PROF_HAS_HOST_HEAP : 0;
  if (!has_instrumented_code() || access_counters_are_lossy())
    return measured;
  measured |= PROF_HAS_HOST_ACCESSES;
  if (!(counting_modes & ABI_COUNTS))
    measured |= PROF_HAS_HOST_DETAIL;
  if (all_code_is_instrumented && !calls_uncounted_code)
    measured |= PROF_HAS_ALL_HOST_CODE;
  return measured;
}
