// What only CUDA kernels call: assert, the word for grid.sync(), and barriers in shared memory.
#include "execute/crash.h"
#include "execute/group.h"

#include <stdio.h>

EXPORT void __cpu_device_assertfail(const char *condition, const char *file, uint32_t line,
                                    const char *function) {
  fprintf(stderr, "%s:%u: %s: Assertion `%s' failed.\n", file, line, function, condition);
  abort_kernel("trapped");
}

// Cooperative groups take a launch without one to be no cooperative launch.
EXPORT void *__cpu_device_wave_grid_workspace(void) {
  struct grid *grid = this_group()->grid;
  return grid->launch.cooperative ? grid->workspace : NULL;
}

// Returns the state before the change. A block stays on one thread, so this need not be atomic.
EXPORT struct cpu_mbarrier __cpu_device_mbarrier_change(struct cpu_mbarrier *barrier,
                                                        uint32_t arrivals, uint32_t drops,
                                                        int32_t more_bytes) {
  struct cpu_mbarrier before = *barrier;
  barrier->expected -= drops;
  barrier->pending -= arrivals;
  barrier->bytes += more_bytes;
  if (!barrier->pending && !barrier->bytes) {
    barrier->phase ^= 1;
    barrier->pending = barrier->expected;
  }
  return before;
}
