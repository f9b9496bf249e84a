// Asks the dynamic loader for the definitions that come after ours.
#include "next.h"

#include "state.h"

#include <dlfcn.h>

static const char own_library[] = "libgpu-memprof-hot-cold.";

void *find_next(const char *name) {
  static PER_THREAD volatile bool is_searching;
  if (is_searching)
    return NULL;
  is_searching = true;
  void *found = dlsym(RTLD_NEXT, name);
  is_searching = false;
  return found;
}

bool is_in(const void *address, const char *library) {
  Dl_info info;
  if (!dladdr(address, &info))
    return false;
  const char *slash = strrchr(info.dli_fname, '/');
  return strncmp(slash ? slash + 1 : info.dli_fname, library, strlen(library)) == 0;
}

// A search that fails allocates its message, which the program must not find with dlerror.
void *find_foreign(const char *name) {
  SET_HINT_STATE(0);
  void *found = dlsym(RTLD_NEXT, name);
  if (!found)
    dlerror();
  return found && !is_in(found, own_library) ? found : NULL;
}

bool next_is_known(const char *name) {
  static const char *const known[] = {"libc.so",     "libc-",       "libstdc++.",  "libc++",
                                      "libjemalloc", "libtcmalloc", "libmimalloc", own_library};
  void *next = find_next(name);
  for (size_t i = 0; next && i < sizeof known / sizeof *known; i++)
    if (is_in(next, known[i]))
      return true;
  return false;
}
