// Enlarges stacks without changing any limit that the program can read or pass on.
#include "host/stack_room.h"

#include "base/address_space.h"
#include "base/proc_maps.h"
#include "base/reentrancy.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum {
  GROWTH_FACTOR = 4,
  MAX_STACK_BYTES = 1 << 30, // A larger one is left as it is.
  // Under `ulimit -v` the heap needs the address space, so the first stack may take only this part.
  ADDRESS_SPACE_DIVISOR = 16,
};

static uint64_t soft_limit(int resource) {
  struct rlimit limit;
  return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

static void find_stack_top(const struct proc_mapping *mapping, void *top) {
  if (strcmp(mapping->name, "[stack]") == 0)
    *(uintptr_t *)top = mapping->end;
}

// A stack's mapping grows down to any page that is read, as far as the stack limit allows. The
// pages in between cost nothing until they are used.
static bool grow_down_to(uintptr_t address) {
  return page_is_readable(address);
}

// The limit holds for each mapping. A flag that differs makes the lowest page a mapping of its own,
// which can grow by the limit again. With the flag reset, the kernel joins the two.
static bool grow_past_limit(uintptr_t lowest, uintptr_t new_lowest) {
  if (!pages_advise(lowest, PAGE_BYTES, MADV_DONTDUMP))
    return false;
  bool has_grown = grow_down_to(new_lowest);
  uintptr_t start = has_grown ? new_lowest : lowest;
  pages_advise(start, lowest + PAGE_BYTES - start, MADV_DODUMP);
  return has_grown;
}

void stack_room_for_first_thread(void) {
  uint64_t limit = round_down(soft_limit(RLIMIT_STACK), PAGE_BYTES);
  if (limit > MAX_STACK_BYTES ||
      GROWTH_FACTOR * limit > soft_limit(RLIMIT_AS) / ADDRESS_SPACE_DIVISOR)
    return;
  uintptr_t top = 0;
  if (!proc_maps_visit(find_stack_top, &top) || !top || !grow_down_to(top - limit))
    return;
  uintptr_t lowest = top - limit, step = limit - PAGE_BYTES;
  for (int i = 1; i < GROWTH_FACTOR && grow_past_limit(lowest, lowest - step); i++)
    lowest -= step;
}

// glibc keeps the stack's top, which is NULL if none was given, and reports that less the size.
static bool has_own_stack(const pthread_attr_t *attributes) {
  void *start;
  size_t bytes;
  return pthread_attr_getstack(attributes, &start, &bytes) != 0 || (uintptr_t)start + bytes != 0;
}

// A default set of CPUs or signal mask makes the copy own memory, which the caller could not free.
// Threads then keep their plain stacks.
static bool copy_default_attributes(pthread_attr_t *copy) {
  bool was_own_work = own_work_begin();
  bool is_copied = pthread_getattr_default_np(copy) == 0;
  cpu_set_t cpus;
  sigset_t mask;
  if (is_copied && (pthread_attr_getsigmask_np(copy, &mask) != PTHREAD_ATTR_NO_SIGMASK_NP ||
                    pthread_attr_getaffinity_np(copy, sizeof cpus, &cpus) != 0 ||
                    CPU_COUNT(&cpus) != CPU_SETSIZE)) {
    pthread_attr_destroy(copy);
    is_copied = false;
  }
  own_work_end(was_own_work);
  return is_copied;
}

bool stack_room_for_thread(const pthread_attr_t *wanted, pthread_attr_t *roomy) {
  if (soft_limit(RLIMIT_AS) != RLIM_INFINITY)
    return false;
  if (wanted)
    *roomy = *wanted;
  else if (!copy_default_attributes(roomy))
    return false;
  size_t bytes;
  return !has_own_stack(roomy) && pthread_attr_getstacksize(roomy, &bytes) == 0 &&
         bytes <= MAX_STACK_BYTES && pthread_attr_setstacksize(roomy, GROWTH_FACTOR * bytes) == 0;
}
