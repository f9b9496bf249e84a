// Gives the wrappers of libcuda's functions to code that opens that library itself.
//
// What RTLD_NEXT and RTLD_DEFAULT find depends on who calls dlsym, so all other lookups end in a
// jump, which leaves the program as the caller.
#include "base/os.h"
#include "base/reentrancy.h"
#include "gpu/adapters/entry_points.h"
#include "gpu/common/find_function.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

typedef void *(*symbol_finder)(void *library, const char *name);

// A lookup by version passes over definitions that have none, such as another preloaded library's.
static symbol_finder next_dlsym(void) {
  static _Atomic symbol_finder next;
  if (UNLIKELY(!next)) {
    symbol_finder in_libc = dlvsym(RTLD_DEFAULT, "dlsym", "GLIBC_2.34");
    symbol_finder after_ours = in_libc(RTLD_NEXT, "dlsym");
    next = after_ours ? after_ours : in_libc;
  }
  return next;
}

static bool names_libcuda_function(const char *name) {
  return name[0] == 'c' && name[1] == 'u' && name[2] >= 'A' && name[2] <= 'Z';
}

EXPORT void *dlsym(void *restrict library, const char *restrict name) {
  symbol_finder next = next_dlsym();
  if (names_libcuda_function(name) && !reentrancy.own_work && library != RTLD_NEXT) {
    void *found = library == RTLD_DEFAULT ? NULL : next(library, name);
    if (found && !is_runtime_address((uintptr_t)found))
      return wrapper_of_symbol(name, found);
    // A program that asks whether libcuda is loaded must not find a wrapper in its place.
    if (!find_function(name))
      library = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
  }
  __attribute__((musttail)) return next(library, name);
}
