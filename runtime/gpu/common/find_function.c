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

// The names are copied first, as dlopen inside dl_iterate_phdr can deadlock with another thread's.
static void *find_in_any_library(const char *name) {
  struct array names = {0};
  dl_iterate_phdr(add_library_name, &names);
  const char *paths = names.items;
  void *found = NULL;
  for (size_t at = 0; at < names.count && !found; at += strlen(paths + at) + 1) {
    void *library = dlopen(paths + at, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
      continue;
    found = dlsym(library, name);
    if (is_runtime_address((uintptr_t)found))
      found = NULL;
    dlclose(library);
  }
  array_release(&names);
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
  // The address is cached, so its library has to outlive the plugin that brought it in.
  Dl_info home;
  if (found && dladdr(found, &home))
    dlopen(home.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  dlerror();
  own_work_end(was_own_work);
  return found;
}
