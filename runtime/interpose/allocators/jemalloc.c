// jemalloc's own entry points.
#include "interpose/allocators/foreign.h"

// The parts of `flags`.
enum { ALIGNMENT_BITS_MASK = 0x3f, ZERO_FLAG = 0x40, ARENA_SHIFT = 20 };

static size_t alignment_of(int flags) {
  return (size_t)1 << (flags & ALIGNMENT_BITS_MASK);
}

// An arena may give special memory, and frees all its blocks when it is reset.
static bool names_arena(int flags) {
  return (unsigned)flags >> ARENA_SHIFT;
}

EXPORT void *mallocx(size_t bytes, int flags) {
  PASS_ON_IF(names_arena(flags), mallocx, bytes, flags);
  return allocate(CALL_SITE("mallocx"), bytes, alignment_of(flags), flags & ZERO_FLAG);
}

EXPORT void *rallocx(void *pointer, size_t bytes, int flags) {
  PASS_ON_IF(is_foreign(pointer), rallocx, pointer, bytes, flags);
  return resize_block(CALL_SITE("rallocx"), pointer, bytes, alignment_of(flags), flags & ZERO_FLAG);
}

// It may always decline to resize, and then returns the size as it is.
EXPORT size_t xallocx(void *pointer, size_t bytes, size_t extra_bytes, int flags) {
  PASS_ON_IF(is_foreign(pointer), xallocx, pointer, bytes, extra_bytes, flags);
  return allocated_bytes(pointer);
}

EXPORT size_t sallocx(const void *pointer, int flags) {
  PASS_ON_IF(is_foreign(pointer), sallocx, pointer, flags);
  return allocated_bytes(pointer);
}

// The size that mallocx would give. tcmalloc has this one too.
EXPORT size_t nallocx(size_t bytes, int flags) {
  PASS_ON_IF(names_arena(flags), nallocx, bytes, flags);
  return bytes;
}

EXPORT void dallocx(void *pointer, int flags) {
  PASS_ON_IF(is_foreign(pointer), dallocx, pointer, flags);
  deallocate(CALL_SITE("dallocx"), pointer);
}

EXPORT void sdallocx(void *pointer, size_t bytes, int flags) {
  PASS_ON_IF(is_foreign(pointer), sdallocx, pointer, bytes, flags);
  deallocate(CALL_SITE("sdallocx"), pointer);
}
