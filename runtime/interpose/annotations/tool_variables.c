// Kokkos and NVTX load the tool that a variable of the environment names. This answers getenv for
// those variables, and leaves the environment as it is, so that child processes see no change.
#include "base/file_io.h"
#include "base/os.h"
#include "base/real_function.h"
#include "base/reentrancy.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KOKKOS_VARIABLE "KOKKOS_TOOLS_LIBS"
#define OLD_KOKKOS_VARIABLE "KOKKOS_PROFILE_LIBRARY"

static char *runtime_path(void) {
  Dl_info info;
  return dladdr((void *)runtime_path, &info) ? (char *)info.dli_fname : NULL;
}

// NULL if it is not installed.
static char *kokkos_tool_path(void) {
  static char path[PATH_MAX];
  const char *runtime = runtime_path();
  if (!path[0] && runtime)
    snprintf(path, sizeof path, "%.*slibgpu-memprof-kokkos.so", (int)(basename(runtime) - runtime),
             runtime);
  return access(path, R_OK) == 0 ? path : NULL;
}

struct search {
  uintptr_t address;
  const char *text;
  bool is_found;
};

static int search_module(struct dl_phdr_info *module, size_t size, void *data) {
  (void)size;
  struct search *search = data;
  const Elf64_Phdr *first = module->dlpi_phdr, *end = first + module->dlpi_phnum;
  bool holds_address = false;
  for (const Elf64_Phdr *part = first; part < end; part++)
    holds_address |= part->p_type == PT_LOAD &&
                     search->address - module->dlpi_addr - part->p_vaddr < part->p_memsz;
  for (const Elf64_Phdr *part = first; holds_address && part < end && !search->is_found; part++)
    if (part->p_type == PT_LOAD && (part->p_flags & (PF_R | PF_W)) == PF_R)
      search->is_found = memmem((void *)(module->dlpi_addr + part->p_vaddr), part->p_filesz,
                                search->text, strlen(search->text));
  return holds_address;
}

static bool module_has_text(uintptr_t address, const char *text) {
  struct search search = {address, .text = text};
  dl_iterate_phdr(search_module, &search);
  return search.is_found;
}

// Kokkos stops if the variable disagrees with this option.
static bool command_line_names_tool(void) {
  static const char option[] = "-kokkos-tools-lib";
  struct array line = {0};
  bool names_tool = read_file("/proc/self/cmdline", &line) &&
                    memmem(line.items, line.count, option, strlen(option));
  array_release(&line);
  return names_tool;
}

// A Kokkos that knows both variables warns of the old one, and stops if they disagree. Our tool
// reads the real values by itself, and loads the tool that they name.
static char *kokkos_answer(const char *name, char *value, uintptr_t caller) {
  char *tool = kokkos_tool_path();
  if (!tool || command_line_names_tool() ||
      !module_has_text(caller, "Unable to load KokkosP library"))
    return value;
  bool is_old = strcmp(name, OLD_KOKKOS_VARIABLE) == 0;
  return is_old && module_has_text(caller, KOKKOS_VARIABLE) ? NULL : tool;
}

static bool is_named(const char *name, const char *wanted) {
  return name[0] == wanted[0] && REAL(strcmp)(name, wanted) == 0;
}

EXPORT char *getenv(const char *name) {
  char *value = REAL(getenv)(name);
  bool is_kokkos = is_named(name, KOKKOS_VARIABLE) || is_named(name, OLD_KOKKOS_VARIABLE);
  // NVTX has room for one tool, so another that the user has chosen stays.
  bool is_nvtx = !value && is_named(name, "NVTX_INJECTION64_PATH");
  if (!is_kokkos && !is_nvtx)
    return value;
  bool was_own_work = own_work_begin();
  value =
      is_nvtx ? runtime_path() : kokkos_answer(name, value, (uintptr_t)__builtin_return_address(0));
  own_work_end(was_own_work);
  return value;
}
