// Takes ROCTx's nested ranges, and passes them on to its library.
#include "gpu/common/find_function.h"
#include "stats/named_ranges.h"

// Both return a level of nesting, or a negative number for an error.
EXPORT int roctxRangePushA(const char *name) {
  static int (*_Atomic push)(const char *);
  if (!push)
    push = (int (*)(const char *))find_function("roctxRangePushA");
  named_range_push(name);
  return push ? push(name) : -1;
}

EXPORT int roctxRangePop(void) {
  static int (*_Atomic pop)(void);
  if (!pop)
    pop = (int (*)(void))find_function("roctxRangePop");
  named_range_pop();
  return pop ? pop() : -1;
}
