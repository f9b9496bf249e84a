// The start of every wrapper of a GPU function.
#include "gpu/adapters/interpose.h"

#include "base/fork.h"
#include "gpu/common/find_function.h"
#include "gpu/launch/state.h"

struct call call_begin(const struct call_site *site, void *_Atomic *cached_real) {
  fork_check();
  gpu_start();
  if (UNLIKELY(!*cached_real))
    *cached_real = find_function(site->api);
  return (struct call){site, *cached_real, driver_enter(site)};
}
