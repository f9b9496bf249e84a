// Keeps cold blocks in slabs of one size each, within one range of addresses. They come back
// through free, which the C++ library's operator delete calls.
#include "cold_heap.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum {
  STEP_BYTES = 16,
  LARGEST_BYTES = 32 << 10, // A larger block has most of its pages to itself anyway.
  SLAB_BYTES = 256 << 10,
  SLABS = 1 << 18,
};
static const size_t heap_bytes = (size_t)SLABS * SLAB_BYTES;

static _Atomic uintptr_t heap = -(uintptr_t)SLABS * SLAB_BYTES; // Where no block is, until mapped.
static bool is_usable;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t slabs_used;
static uint16_t slab_steps[SLABS];
static struct size_class {
  void *freed;
  char *next;
  size_t left;
} classes[LARGEST_BYTES / STEP_BYTES + 1];

static void take_lock(void) {
  pthread_mutex_lock(&lock);
}

static void drop_lock(void) {
  pthread_mutex_unlock(&lock);
}

static void (*_Atomic next_free)(void *);

// dlsym may itself free something, which is then lost.
static void find_next_free(void) {
  static _Thread_local volatile bool is_searching __attribute__((tls_model("initial-exec")));
  if (is_searching)
    return;
  is_searching = true;
  next_free = (void (*)(void *))dlsym(RTLD_NEXT, "free");
  is_searching = false;
}

static void release(void *block) {
  uintptr_t offset = (uintptr_t)block - heap;
  if (offset < heap_bytes) {
    take_lock();
    struct size_class *class = &classes[slab_steps[offset / SLAB_BYTES]];
    *(void **)block = class->freed;
    class->freed = block;
    drop_lock();
    return;
  }
  if (!next_free)
    find_next_free();
  if (next_free)
    next_free(block);
}

void free(void *block) __attribute__((alias("release")));

static bool is_from_cxx_library(const char *symbol) {
  Dl_info info;
  void *address = dlsym(RTLD_DEFAULT, symbol);
  return address && dladdr(address, &info) &&
         (strstr(info.dli_fname, "libstdc++") || strstr(info.dli_fname, "libc++"));
}

// A program with an operator new of its own must see every block, and would not bring ours back.
static bool blocks_come_back(void) {
  static const char *const operators[] = {
      "_Znwm",   "_Znam",  "_ZnwmSt11align_val_t", "_ZnwmRKSt9nothrow_t", "_ZdlPv",
      "_ZdlPvm", "_ZdaPv", "_ZdlPvSt11align_val_t"};
  for (size_t i = 0; i < sizeof operators / sizeof *operators; ++i)
    if (!is_from_cxx_library(operators[i]))
      return false;
  return dlsym(RTLD_DEFAULT, "free") == (void *)release;
}

__attribute__((constructor)) static void map_heap(void) {
  if (!blocks_come_back())
    return;
  void *pages = mmap(NULL, heap_bytes + SLAB_BYTES, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED)
    return;
  heap = ((uintptr_t)pages + SLAB_BYTES - 1) & -(uintptr_t)SLAB_BYTES;
  pthread_atfork(take_lock, drop_lock, drop_lock);
  is_usable = true;
}

static void *take_block(size_t bytes) {
  struct size_class *class = &classes[bytes / STEP_BYTES];
  void *block = class->freed;
  if (block) {
    class->freed = *(void **)block;
    return block;
  }
  if (class->left < bytes) {
    char *slab = (char *)heap + slabs_used * SLAB_BYTES;
    if (slabs_used == SLABS || mprotect(slab, SLAB_BYTES, PROT_READ | PROT_WRITE) != 0)
      return NULL;
    slab_steps[slabs_used++] = bytes / STEP_BYTES;
    *class = (struct size_class){NULL, slab, SLAB_BYTES};
  }
  class->left -= bytes;
  class->next += bytes;
  return class->next - bytes;
}

void *cold_alloc(size_t bytes, size_t alignment) {
  if (!is_usable || !bytes || bytes > LARGEST_BYTES || alignment > LARGEST_BYTES)
    return NULL;
  size_t step = alignment > STEP_BYTES ? alignment : STEP_BYTES;
  take_lock();
  void *block = take_block((bytes + step - 1) & -step);
  drop_lock();
  return block;
}
