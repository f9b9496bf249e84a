// Searches the loaded libraries for a function, and keeps its library loaded.
#include "gpu/common/find_function.h"

#include "base/array.h"
#include "base/os.h"
#include "base/reentrancy.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

static int add_library_name(struct dl_phdr_info *library, size_t size, void *names) {
  (void)size;
  size_t bytes = strlen(library->dlpi_name) + 1;
  char *copy = bytes > 1 ? array_grow(names, 1, bytes) : NULL;
  if (copy)
    memcpy(copy, library->dlpi_name, bytes);
  return 0;
}

// Looks in a loaded library and in those that it needs. `version` may be NULL.
static void *find_in(const char *path, const char *name, const char *version) {
  void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  if (!library)
    return NULL;
  void *found = version ? dlvsym(library, name, version) : dlsym(library, name);
  dlclose(library);
  return found;
}

static void *unless_ours(void *function) {
  return is_runtime_address((uintptr_t)function) ? NULL : function;
}

static const struct link_map *library_at(const void *address) {
  struct dl_find_object object;
  return _dl_find_object((void *)address, &object) == 0 ? object.dlfo_link_map : NULL;
}

// The names are copied first, as dlopen inside dl_iterate_phdr can deadlock with another thread's.
static void *find_in_any_library(const char *name) {
  struct array names = {0};
  dl_iterate_phdr(add_library_name, &names);
  const char *paths = names.items;
  void *found = NULL;
  for (size_t at = 0; at < names.count && !found; at += strlen(paths + at) + 1)
    found = unless_ours(find_in(paths + at, name, NULL));
  array_release(&names);
  return found;
}

// Ends a search. The address is cached, so its library has to outlive the plugin that brought it in.
static void *keep_loaded(void *found, bool was_own_work) {
  const struct link_map *home = library_at(found);
  if (home)
    dlopen(home->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  dlerror();
  own_work_end(was_own_work);
  return found;
}

void *find_function(const char *name) {
  bool was_own_work = own_work_begin();
  void *found = dlsym(RTLD_NEXT, name);
  if (!found)
    found = find_in_any_library(name);
  // With --as-needed, a linker that finds every OpenCL function here leaves out the real library.
  if (!found && strncmp(name, "cl", 2) == 0 && dlopen("libOpenCL.so.1", RTLD_LAZY))
    found = find_in_any_library(name);
  return keep_loaded(found, was_own_work);
}

// The loader adds the load bias to some of these addresses, and not to others.
static const char *dynamic_table(const struct link_map *library, Elf64_Sxword tag) {
  for (const Elf64_Dyn *entry = library->l_ld; entry && entry->d_tag; entry++) {
    uintptr_t address = entry->d_un.d_ptr;
    if (entry->d_tag == tag)
      return (const char *)(address < library->l_addr ? address + library->l_addr : address);
  }
  return NULL;
}

// CUDA's functions carry their library's name as a version, so a global one may not be the match.
static void *find_by_needed_version(const struct link_map *library, const char *name) {
  const char *strings = dynamic_table(library, DT_STRTAB);
  for (const char *at = dynamic_table(library, DT_VERNEED); at;) {
    const Elf64_Verneed *need = (const void *)at;
    const Elf64_Vernaux *first = (const void *)(at + need->vn_aux);
    const char *version = strings + first->vna_name;
    void *own = unless_ours(find_in(strings + need->vn_file, name, version));
    void *global = own ? dlvsym(RTLD_NEXT, name, version) : NULL;
    if (own)
      return global ? global : own;
    at = need->vn_next ? at + need->vn_next : NULL;
  }
  return NULL;
}

static void *find_in_needed(const struct link_map *library, const char *name) {
  const char *strings = dynamic_table(library, DT_STRTAB);
  void *found = NULL;
  for (const Elf64_Dyn *entry = library->l_ld; entry && entry->d_tag && !found; entry++)
    if (entry->d_tag == DT_NEEDED)
      found = unless_ours(find_in(strings + entry->d_un.d_val, name, NULL));
  return found;
}

void *find_function_for(uintptr_t caller, const char *name) {
  bool was_own_work = own_work_begin();
  const struct link_map *library = library_at((const void *)caller);
  void *found = library ? find_by_needed_version(library, name) : NULL;
  if (!found)
    found = dlsym(RTLD_NEXT, name);
  if (!found && library) // A runtime may call itself.
    found = unless_ours(find_in(library->l_name, name, NULL));
  if (!found && library)
    found = find_in_needed(library, name);
  return keep_loaded(found, was_own_work);
}

void *find_function_beside(const void *sibling, const char *sibling_name, const char *name) {
  bool was_own_work = own_work_begin();
  const struct link_map *library = library_at(sibling);
  void *found = !library || dlsym(RTLD_NEXT, sibling_name) == sibling
                    ? dlsym(RTLD_NEXT, name)
                    : unless_ours(find_in(library->l_name, name, NULL));
  return keep_loaded(found, was_own_work);
}

void *find_wrapper_named(const char *name) {
  bool was_own_work = own_work_begin();
  const struct link_map *ours = library_at((const void *)find_wrapper_named);
  void *found = ours ? find_in(ours->l_name, name, NULL) : NULL;
  return keep_loaded(is_runtime_address((uintptr_t)found) ? found : NULL, was_own_work);
}

void *find_wrapper_of(void *function) {
  Dl_info symbol;
  bool is_exported = dladdr(function, &symbol) && symbol.dli_saddr == function;
  void *found = is_exported ? find_wrapper_named(symbol.dli_sname) : NULL;
  return found ? found : function;
}

bool are_in_one_library(const void *function, const void *other) {
  return function && library_at(function) == library_at(other);
}
