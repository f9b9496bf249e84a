// The forms of operator new that take a hint, for programs whose allocator has none.
#include <stddef.h>
#include <stdint.h>

// Hints run from 0, the coldest, to 255. The compiler gives 1 for cold and 128 for not cold.
enum { NOT_COLD = 128 };

#define UNWRAP(...) __VA_ARGS__

#ifdef IGNORE_HINTS

// In a static program nothing can stand in front of free.
#define TRY_HINT(hinted_name, arguments, alignment) (void)hint

#else

#include "cold_heap.h"

#include <dlfcn.h>

// An allocator that knows hints may come after us, as when a library of the program brings it.
#define TRY_HINT(hinted_name, arguments, alignment)                                                \
  static void *_Atomic next;                                                                       \
  if (!next) {                                                                                     \
    void *found = dlsym(RTLD_NEXT, #hinted_name);                                                  \
    next = found ? found : (void *)&next;                                                          \
  }                                                                                                \
  void *function = next;                                                                           \
  if (function != (void *)&next)                                                                   \
    return ((__typeof(&hinted_name))function)(UNWRAP arguments, hint);                             \
  void *cold = hint < NOT_COLD ? cold_alloc(bytes, alignment) : NULL;                              \
  if (cold)                                                                                        \
  return cold

#endif

#define HINTED(name, parameters, arguments, alignment)                                             \
  void *name parameters;                                                                           \
  __attribute__((weak)) void *name##12__hot_cold_t(UNWRAP parameters, uint8_t hint) {              \
    TRY_HINT(name##12__hot_cold_t, arguments, alignment);                                          \
    return name arguments;                                                                         \
  }

#define ALL_FORMS(name)                                                                            \
  HINTED(name, (size_t bytes), (bytes), 1)                                                         \
  HINTED(name##RKSt9nothrow_t, (size_t bytes, const void *tag), (bytes, tag), 1)                   \
  HINTED(name##St11align_val_t, (size_t bytes, size_t align), (bytes, align), align)               \
  HINTED(name##St11align_val_tRKSt9nothrow_t, (size_t bytes, size_t align, const void *tag),       \
         (bytes, align, tag), align)

ALL_FORMS(_Znwm)
ALL_FORMS(_Znam)
