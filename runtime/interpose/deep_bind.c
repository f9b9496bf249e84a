// Lets a library that was loaded with RTLD_DEEPBIND free the runtime's blocks.
//
// Such a library's symbols are looked up in its own dependencies first, so it gets libc's free. But
// libc's strdup, and the rest of the program, give it blocks from the runtime's malloc.
//
// dlopen cannot be wrapped, since it searches by who called it, and dropping the flag would change
// which functions the library gets. So libc's symbol table is changed instead: whoever looks up
// free, realloc or malloc_usable_size there finds a function that passes each block to its own
// allocator.
#include "interpose/deep_bind.h"

#include "base/log.h"
#include "base/real_function.h"
#include "host/allocator.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <malloc.h>
#include <sys/mman.h>

static void (*libc_free)(void *);
static void *(*libc_realloc)(void *, size_t);
static size_t (*libc_usable_size)(void *);

static void free_either(void *pointer) {
  if (!in_heap_zones((uintptr_t)pointer)) {
    libc_free(pointer);
    return;
  }
  deallocate(CALL_SITE("free"), pointer);
}

static void *realloc_either(void *pointer, size_t bytes) {
  if (!in_heap_zones((uintptr_t)pointer))
    return libc_realloc(pointer, bytes);
  return reallocate(CALL_SITE("realloc"), pointer, bytes);
}

static size_t usable_size_either(void *pointer) {
  if (!in_heap_zones((uintptr_t)pointer))
    return libc_usable_size(pointer);
  return allocated_bytes(pointer);
}

// The protection that the loader gave `address`, in the library that starts at `header`.
static int protection_at(const Elf64_Ehdr *header, uintptr_t address) {
  const Elf64_Phdr *segments = (const void *)((const char *)header + header->e_phoff);
  for (const Elf64_Phdr *segment = segments; segment < segments + header->e_phnum; segment++)
    if (segment->p_type == PT_LOAD &&
        address - (uintptr_t)header - segment->p_vaddr < segment->p_memsz)
      return PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
             (segment->p_flags & PF_X ? PROT_EXEC : 0);
  return PROT_READ;
}

// Points each of libc's names for the function at the replacement. dladdr1 finds them one by one,
// since a name that was changed no longer matches.
static bool redirect(void *function, void *replacement) {
  Dl_info info;
  Elf64_Sym *symbol;
  while (dladdr1(function, &info, (void **)&symbol, RTLD_DL_SYMENT) && info.dli_saddr == function) {
    void *page = (void *)round_down((uintptr_t)&symbol->st_value, PAGE_BYTES);
    int protection = protection_at(info.dli_fbase, (uintptr_t)symbol);
    // NOLINTBEGIN(*MmapWriteExec): where the table shares a page with code, that must keep running.
    if (mprotect(page, PAGE_BYTES, protection | PROT_WRITE) != 0)
      return false;
    symbol->st_value += (uintptr_t)replacement - (uintptr_t)function;
    mprotect(page, PAGE_BYTES, protection);
    // NOLINTEND(*MmapWriteExec)
  }
  return true;
}

void deep_bind_start(void) {
  void *libc = is_interposed() ? dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  if (!libc)
    return;
  libc_free = dlsym(libc, "free");
  libc_realloc = dlsym(libc, "realloc");
  libc_usable_size = dlsym(libc, "malloc_usable_size");
  if (!redirect(libc_free, free_either) || !redirect(libc_realloc, realloc_either) ||
      !redirect(libc_usable_size, usable_size_either))
    log_note(
        "libc's symbol table cannot be written, so a library that is loaded with RTLD_DEEPBIND "
        "must not free blocks from outside it");
}
