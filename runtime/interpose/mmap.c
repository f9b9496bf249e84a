// Interposes the calls that map and unmap memory.
#include "base/os.h"
#include "base/real_function.h"
#include "base/reentrancy.h"
#include "blocks/mappings.h"
#include "stacks/driver_memory.h"

#include <errno.h>
#include <stdarg.h>
#include <sys/mman.h>

static bool is_programs_call(const struct call_site *site) {
  return !guard_is_held() && !is_runtime_address(site->frame[FRAME_RETURN_ADDRESS]);
}

static void note_mapping(const struct call_site *site, uintptr_t start, uint64_t bytes, int flags) {
  int saved_errno = errno;
  driver_memory_note_mapping(start, bytes, in_driver());
  if (is_programs_call(site) && flags & MAP_ANONYMOUS && !in_driver())
    mapping_open(site, start, bytes);
  else if (is_programs_call(site))
    mappings_remove(start, bytes);
  errno = saved_errno;
}

EXPORT void *mmap(void *address, size_t bytes, int protection, int flags, int fd, off_t offset) {
  void *start = REAL(mmap)(address, bytes, protection, flags, fd, offset);
  if (start != MAP_FAILED)
    note_mapping(CALL_SITE("mmap"), (uintptr_t)start, round_up(bytes, PAGE_BYTES), flags);
  return start;
}

EXPORT void *mmap64(void *address, size_t bytes, int protection, int flags, int fd, off_t offset)
    __attribute__((alias("mmap")));

EXPORT int munmap(void *address, size_t bytes) {
  uintptr_t start = (uintptr_t)address;
  bool is_valid =
      start % PAGE_BYTES == 0 && start < ADDRESS_LIMIT && bytes <= ADDRESS_LIMIT - start;
  if (is_valid && is_programs_call(CALL_SITE("munmap")))
    mappings_remove(start, round_up(bytes, PAGE_BYTES));
  return REAL(munmap)(address, bytes);
}

static void *remap(const struct remap_request *request) {
  return REAL(mremap)(request->old_start, request->old_bytes, request->bytes, request->flags,
                      request->wanted_start);
}

EXPORT void *mremap(void *address, size_t old_bytes, size_t bytes, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  void *wanted = flags & (MREMAP_FIXED | MREMAP_DONTUNMAP) ? va_arg(rest, void *) : NULL;
  va_end(rest);
  struct remap_request request = {address, wanted, old_bytes, bytes, flags};
  const struct call_site *site = CALL_SITE("mremap");
  return is_programs_call(site) ? mapping_remap(site, &request, remap) : remap(&request);
}
