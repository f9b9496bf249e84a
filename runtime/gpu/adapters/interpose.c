// The start of every wrapper of a GPU function.
#include "gpu/adapters/interpose.h"

#include "base/fork.h"
#include "gpu/common/find_function.h"
#include "gpu/launch/state.h"

// A function may be in another library than the rest of its API.
static void *find_real(const struct api *api, const char *name) {
  void *found = api ? api_function(api, name) : NULL;
  return found ? found : find_function(name);
}

struct call call_begin(const struct call_site *site, struct api *versions,
                       void *_Atomic *cached_real) {
  fork_check();
  gpu_start();
  struct api *api = versions ? api_for_caller(versions, site->frame[FRAME_RETURN_ADDRESS]) : NULL;
  cached_real += api ? api - versions : 0;
  if (UNLIKELY(!*cached_real))
    *cached_real = find_real(api, site->api);
  return (struct call){site, api, *cached_real, driver_enter(site) && !in_own_calls()};
}
