// Remembers which version of a runtime each calling library uses.
#include "gpu/common/versions.h"

#include "base/log.h"
#include "gpu/common/find_function.h"
#include "stacks/modules.h"
#include "stats/context_stats.h"

// A word holds a hash of the calling library above the number of its version. Each library may be in
// either word of its set.
enum { SETS = 512, NUMBER_BITS = 4, NO_VERSION = MAX_API_VERSIONS };
_Static_assert(NO_VERSION < 1 << NUMBER_BITS, "a version's number fits");
static _Atomic uint64_t callers[SETS][2];

static THREAD_LOCAL struct api *last_used;

static unsigned number_of(struct api *versions, const void *landmark) {
  for (unsigned i = 0; i < MAX_API_VERSIONS; i++) {
    const void *known = NULL;
    if (atomic_compare_exchange_strong(&versions[i].landmark, &known, landmark) ||
        known == landmark)
      return i;
  }
  WARN_ONCE("more than %d versions of the %s runtime are loaded; later ones' calls go to the first",
            MAX_API_VERSIONS, versions->prefix);
  return 0;
}

// Only the unloading of a module that some stack has passed through is counted.
NOINLINE static void watch_for_unload(uintptr_t caller) {
  struct prof_frame frame;
  uint64_t identity;
  modules_resolve(&(struct stack){"", .depth = 1, .returns = {caller}}, &frame, &identity);
}

static unsigned version_of_caller(struct api *versions, uintptr_t caller) {
  uint64_t hash = hash_step(hash_step((uintptr_t)versions, module_key(caller)), unload_count);
  _Atomic uint64_t *set = callers[hash % SETS];
  for (size_t way = 0; way < 2; way++) {
    uint64_t word = atomic_load_explicit(&set[way], memory_order_acquire);
    if (word >> NUMBER_BITS == hash >> NUMBER_BITS)
      return word % (1 << NUMBER_BITS);
  }
  const void *landmark = find_function_for(caller, versions->landmark_name);
  unsigned number = landmark ? number_of(versions, landmark) : NO_VERSION;
  watch_for_unload(caller);
  set[1] = set[0];
  set[0] = hash >> NUMBER_BITS << NUMBER_BITS | number;
  return number;
}

// Code that is linked with no runtime gets here through a pointer, or by a library's tail call.
static struct api *guess_version(struct api *versions) {
  if (last_used && last_used->landmark_name == versions->landmark_name)
    return last_used;
  bool is_first_call = !versions->landmark && !versions->is_resolved;
  const void *landmark = is_first_call ? find_function(versions->landmark_name) : NULL;
  return landmark ? &versions[number_of(versions, landmark)] : versions;
}

struct api *api_for_caller(struct api versions[MAX_API_VERSIONS], uintptr_t caller) {
  if (!versions->landmark_name)
    return versions;
  unsigned number = version_of_caller(versions, caller);
  last_used = number == NO_VERSION ? guess_version(versions) : &versions[number];
  return last_used;
}
