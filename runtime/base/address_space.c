// Maps, unmaps and probes pages.
#include "base/address_space.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum map_result zone_map(uintptr_t address, size_t bytes, int extra_flags) {
  int saved_errno = errno;
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE | extra_flags;
  long got = syscall(SYS_mmap, address, bytes, PROT_READ | PROT_WRITE, flags, -1, 0L);
  enum map_result result = got == -1 && errno != EEXIST ? MAP_NO_MEMORY : MAP_TAKEN;
  if ((uintptr_t)got == address)
    result = MAP_DONE;
  else if (got != -1) // Kernels before 4.17 take the address as a hint.
    syscall(SYS_munmap, got, bytes);
  errno = saved_errno;
  return result;
}

void zone_unmap(uintptr_t address, size_t bytes) {
  int saved_errno = errno;
  syscall(SYS_munmap, address, bytes);
  errno = saved_errno;
}

bool pages_advise(uintptr_t address, size_t bytes, int advice) {
  int saved_errno = errno;
  bool done = madvise((void *)address, bytes, advice) == 0;
  errno = saved_errno;
  return done;
}

bool pages_discard(uintptr_t address, size_t bytes) {
  return pages_advise(address, bytes, MADV_DONTNEED);
}

bool page_is_readable(uintptr_t address) {
  // The kernel reads the signal mask before it rejects the invalid operation, -1. So the error is
  // EINVAL if the page can be read, and EFAULT if not.
  int saved_errno = errno;
  uintptr_t page = round_down(address, PAGE_BYTES);
  bool readable =
      page && syscall(SYS_rt_sigprocmask, -1, page, NULL, sizeof(uint64_t)) && errno == EINVAL;
  errno = saved_errno;
  return readable;
}
