// The forms of operator new that take a hint, for programs whose allocator has none. They put the
// hint in the thread's state, where our operator new or our malloc finds it.
#include "new_forms.h"
#include "next.h"
#include "state.h"

// A library in C links ours too, and has no operator new.
#ifdef IN_SHARED_LIBRARY
#define OF_CXX REPLACEABLE
#else
#define OF_CXX VISIBLE
#endif

#ifdef IN_STATIC_PROGRAM
#define FOREIGN(name) ((__typeof(&name))NULL)
#else
#include <stdatomic.h>

// An allocator that takes hints may come after us, as when a library of the program brings it.
#define FOREIGN(name)                                                                              \
  ({                                                                                               \
    static __typeof(&name) _Atomic found;                                                          \
    static _Atomic bool was_sought;                                                                \
    if (!was_sought) {                                                                             \
      found = (__typeof(&name))find_foreign(#name);                                                \
      was_sought = true;                                                                           \
    }                                                                                              \
    atomic_load(&found);                                                                           \
  })
#endif

#define HINTED(name, parameters, arguments, alignment)                                             \
  OF_CXX void *name parameters;                                                                    \
  REPLACEABLE void *name##12__hot_cold_t(UNWRAP parameters, uint8_t hint) {                        \
    __typeof(&name##12__hot_cold_t) foreign = FOREIGN(name##12__hot_cold_t);                       \
    if (foreign)                                                                                   \
      return foreign(UNWRAP arguments, hint);                                                      \
    if (hint >= ABI_HINT_NOT_COLD && !is_cold_call())                                              \
      return name arguments;                                                                       \
    SET_HINT_STATE(hint < ABI_HINT_NOT_COLD ? COLD_FOR_FALLBACK : 0);                              \
    return name arguments;                                                                         \
  }

EACH_NEW(HINTED)
