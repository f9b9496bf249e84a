// Copies the thread-local variables of libc and of the runtime. The writer runs no other code.
#include "checkpoint/writer_storage.h"

#include "base/internal_alloc.h"
#include "base/os.h"
#include "base/reentrancy.h"

#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

// One module's block of thread-local variables.
static struct module_storage {
  ptrdiff_t offset; // From the thread pointer.
  size_t bytes;
  const void *image; // Its initial values; zeros follow them.
  size_t image_bytes;
} libc_storage, own_storage;

static char *thread_pointer;

static ptrdiff_t offset_of(const char *block) {
  return block - (const char *)__builtin_thread_pointer();
}

static int find_storage(struct dl_phdr_info *module, size_t size, void *unused) {
  (void)size, (void)unused;
  for (size_t i = 0; i < module->dlpi_phnum; i++) {
    const Elf64_Phdr *segment = &module->dlpi_phdr[i];
    if (segment->p_type != PT_TLS)
      continue;
    const char *image = (const char *)(module->dlpi_addr + segment->p_vaddr);
    const char *block = module->dlpi_tls_data;
    size_t bytes = segment->p_memsz;
    if (is_runtime_address((uintptr_t)image)) {
      // After dlopen there is no dlpi_tls_data, so a variable's offset gives the block.
      block = (const char *)&reentrancy - ARCH_OFFSET_IN_THREAD_STORAGE(reentrancy);
      own_storage = (struct module_storage){offset_of(block), bytes, image, segment->p_filesz};
    } else if (block && (size_t)((char *)&errno - block) < bytes) {
      // libc sets its locale pointers at start-up, so the block in use is the one to copy.
      libc_storage = (struct module_storage){offset_of(block), bytes, block, bytes};
    }
  }
  return 0;
}

static void fill(const struct module_storage *storage) {
  memset(thread_pointer + storage->offset, 0, storage->bytes);
  memcpy(thread_pointer + storage->offset, storage->image, storage->image_bytes);
}

static size_t reach_of(const struct module_storage *storage) {
  return round_up(labs(storage->offset) + storage->bytes, PAGE_BYTES);
}

void *writer_storage_prepare(void) {
  if (!thread_pointer) {
    dl_iterate_phdr(find_storage, NULL);
    size_t reach = max_u64(reach_of(&libc_storage), reach_of(&own_storage));
    // A mapping of its own keeps any alignment that the variables need.
    char *area = internal_map(arch_thread_area_bytes(reach));
    if (!area)
      return NULL;
    thread_pointer = arch_start_thread_area(area, reach);
    fill(&libc_storage);
  }
  fill(&own_storage);
  return thread_pointer;
}
