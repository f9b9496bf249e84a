// Finds the functions that the runtime stands in front of.
#include "base/real_function.h"

#include "base/os.h"
#include "base/reentrancy.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <link.h>
#include <string.h>

extern HIDDEN struct real_function __start_real_functions[], __stop_real_functions[];

void *real_function_resolve(struct real_function *symbol) {
  int saved_errno = errno;
  bool was_own_work = own_work_begin();
  void *address = dlsym(RTLD_NEXT, symbol->name);
  // The program may name libc before the runtime; libc's function is then the first.
  if (!address)
    address = dlsym(RTLD_DEFAULT, symbol->name);
  if (!address)
    dlerror(); // Clears the error, which the program would take for its own.
  own_work_end(was_own_work);
  errno = saved_errno;
  symbol->address = address;
  return address;
}

static bool mentions(const struct link_map *library, const char *name) {
  uintptr_t names = 0, bytes = 0;
  for (const Elf64_Dyn *entry = library->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == DT_STRTAB)
      names = entry->d_un.d_ptr;
    else if (entry->d_tag == DT_STRSZ)
      bytes = entry->d_un.d_val;
  }
  if (names && names < library->l_addr) // The loader relocates it only where it can write.
    names += library->l_addr;
  return names && memmem((const void *)names, bytes, name, strlen(name) + 1);
}

static bool later_library_mentions(const char *name) {
  struct dl_find_object own;
  if (_dl_find_object((void *)next_function, &own) != 0)
    return false;
  for (const struct link_map *map = own.dlfo_link_map->l_next; map; map = map->l_next)
    if (mentions(map, name))
      return true;
  return false;
}

void *next_function(const char *name) {
  bool was_own_work = own_work_begin();
  // A search that fails allocates, which a malloc of the program's own must not see.
  bool may_search = owns_malloc() || later_library_mentions(name);
  void *address = may_search ? dlsym(RTLD_NEXT, name) : NULL;
  if (may_search && !address)
    dlerror();
  own_work_end(was_own_work);
  return address;
}

void real_functions_resolve_all(void) {
  for (struct real_function *symbol = __start_real_functions; symbol < __stop_real_functions;
       symbol++)
    if (!symbol->address)
      real_function_resolve(symbol);
}

bool comes_from_runtime(const char *name) {
  bool was_own_work = own_work_begin();
  void *address = dlsym(RTLD_DEFAULT, name);
  const Elf64_Sym *symbol = NULL;
  Dl_info info;
  // An executable that is not position-independent has a stub for a function whose address it
  // takes.
  bool is_ours = is_runtime_address((uintptr_t)address) ||
                 (dladdr1(address, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
                  symbol->st_shndx == SHN_UNDEF && is_interposed());
  own_work_end(was_own_work);
  return is_ours;
}

bool is_interposed(void) {
  // Programs hardly ever define this one themselves, or take its address.
  return is_runtime_address((uintptr_t)dlsym(RTLD_DEFAULT, "sysv_signal"));
}

bool owns_malloc(void) {
  static _Atomic enum ownership owner;
  if (UNLIKELY(owner == OWNERSHIP_UNKNOWN)) {
    bool is_ours = comes_from_runtime("malloc") && comes_from_runtime("free");
    owner = is_ours ? OWNED_BY_RUNTIME : OWNED_ELSEWHERE;
  }
  return owner == OWNED_BY_RUNTIME;
}
