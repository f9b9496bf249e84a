// Every operator new and delete, by linkage name.
//
// If the program replaces malloc or any of these, each does what the standard says its default
// does: call a simpler one. So a block is always freed by the allocator that made it.
#include "interpose/new.h"

#include "base/log.h"
#include "base/real_function.h"
#include "base/reentrancy.h"
#include "host/allocator.h"

#include <dlfcn.h>
#include <stdlib.h>

EXPORT void *_Znwm(size_t bytes);
EXPORT void *_Znam(size_t bytes);
EXPORT void *_ZnwmSt11align_val_t(size_t bytes, size_t alignment);
EXPORT void *_ZnamSt11align_val_t(size_t bytes, size_t alignment);
EXPORT void _ZdlPv(void *pointer);
EXPORT void _ZdaPv(void *pointer);
EXPORT void _ZdlPvSt11align_val_t(void *pointer, size_t alignment);
EXPORT void _ZdaPvSt11align_val_t(void *pointer, size_t alignment);

// From a C++ library that is linked statically.
void (*_ZSt15get_new_handlerv(void))(void) __attribute__((weak));
_Noreturn void _ZSt17__throw_bad_allocv(void) __attribute__((weak));

static _Atomic enum ownership owner; // Of all the operators together.

void new_start(void) {
  static const char *const replaceable[] = {
      "_Znwm",  "_Znam",  "_ZnwmSt11align_val_t",  "_ZnamSt11align_val_t",
      "_ZdlPv", "_ZdaPv", "_ZdlPvSt11align_val_t", "_ZdaPvSt11align_val_t"};
  bool is_ours = owns_malloc();
  for (size_t i = 0; i < COUNT_OF(replaceable); i++)
    is_ours &= comes_from_runtime(replaceable[i]);
  owner = is_ours ? OWNED_BY_RUNTIME : OWNED_ELSEWHERE;
}

ALWAYS_INLINE bool owns_all(void) {
  if (UNLIKELY(owner == OWNERSHIP_UNKNOWN))
    new_start();
  return LIKELY(owner == OWNED_BY_RUNTIME);
}

// The C++ library may belong to a plugin, where RTLD_NEXT does not look.
static void *library_function(const char *name) {
  static const char *const libraries[] = {"libstdc++.so.6", "libc++.so.1"};
  bool was_own_work = own_work_begin();
  void *function = dlsym(RTLD_NEXT, name);
  for (size_t i = 0; !function && i < COUNT_OF(libraries); i++) {
    void *library = dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD);
    function = library ? dlsym(library, name) : NULL;
  }
  dlerror();
  own_work_end(was_own_work);
  return function;
}

static void *from_malloc(const struct call_site *site, size_t bytes, size_t alignment) {
  if (owns_malloc())
    return allocate(site, bytes, alignment, false);
  bytes = max_u64(bytes, 1);
  return alignment ? aligned_alloc(alignment, round_up(bytes, alignment)) : malloc(bytes);
}

// Only C++ can throw and catch, so the library's own operator, `name`, takes over after a failure.
NOINLINE static void *retry(const struct call_site *site, const char *name, size_t bytes,
                            size_t alignment, bool may_throw) {
  static const char nothrow = 0;
  void *(*library_new)(size_t, uintptr_t, uintptr_t) = library_function(name);
  if (library_new)
    return library_new(bytes, alignment ? alignment : (uintptr_t)&nothrow, (uintptr_t)&nothrow);
  while (may_throw && _ZSt15get_new_handlerv && _ZSt15get_new_handlerv()) {
    _ZSt15get_new_handlerv()();
    void *pointer = from_malloc(site, bytes, alignment);
    if (pointer)
      return pointer;
  }
  if (!may_throw)
    return NULL;
  if (_ZSt17__throw_bad_allocv)
    _ZSt17__throw_bad_allocv();
  print_message(
      "operator new cannot allocate %zu bytes, and the program has no C++ library to throw from",
      bytes);
  abort();
}

#define NEW(name, parameters, api, alignment, fallback)                                            \
  EXPORT void *name parameters {                                                                   \
    void *pointer = owns_all() ? allocate(CALL_SITE(api), bytes, alignment, false) : (fallback);   \
    return LIKELY(pointer) ? pointer : retry(CALL_SITE(api), #name, bytes, alignment, true);       \
  }

NEW(_Znwm, (size_t bytes), "operator new(unsigned long)", 0,
    from_malloc(CALL_SITE("operator new(unsigned long)"), bytes, 0))
NEW(_Znam, (size_t bytes), "operator new[](unsigned long)", 0, _Znwm(bytes))
NEW(_ZnwmSt11align_val_t, (size_t bytes, size_t alignment),
    "operator new(unsigned long, std::align_val_t)", alignment,
    from_malloc(CALL_SITE("operator new(unsigned long, std::align_val_t)"), bytes, alignment))
NEW(_ZnamSt11align_val_t, (size_t bytes, size_t alignment),
    "operator new[](unsigned long, std::align_val_t)", alignment,
    _ZnwmSt11align_val_t(bytes, alignment))

// Without a library to catch for it, a replaced operator is trusted not to throw.
#define NEW_NOTHROW(name, parameters, api, alignment, simpler)                                     \
  EXPORT void *name parameters {                                                                   \
    (void)tag;                                                                                     \
    void *pointer = owns_all() ? allocate(CALL_SITE(api), bytes, alignment, false) : NULL;         \
    if (UNLIKELY(!pointer) && !owns_all() && !library_function(#name))                             \
      return simpler;                                                                              \
    return LIKELY(pointer) ? pointer : retry(CALL_SITE(api), #name, bytes, alignment, false);      \
  }

NEW_NOTHROW(_ZnwmRKSt9nothrow_t, (size_t bytes, const void *tag),
            "operator new(unsigned long, std::nothrow_t const&)", 0, _Znwm(bytes))
NEW_NOTHROW(_ZnamRKSt9nothrow_t, (size_t bytes, const void *tag),
            "operator new[](unsigned long, std::nothrow_t const&)", 0, _Znam(bytes))
NEW_NOTHROW(_ZnwmSt11align_val_tRKSt9nothrow_t, (size_t bytes, size_t alignment, const void *tag),
            "operator new(unsigned long, std::align_val_t, std::nothrow_t const&)", alignment,
            _ZnwmSt11align_val_t(bytes, alignment))
NEW_NOTHROW(_ZnamSt11align_val_tRKSt9nothrow_t, (size_t bytes, size_t alignment, const void *tag),
            "operator new[](unsigned long, std::align_val_t, std::nothrow_t const&)", alignment,
            _ZnamSt11align_val_t(bytes, alignment))

// The overloads that take a hint ignore it, as the last argument of the same call.
#define HINTED(name) EXPORT void name##12__hot_cold_t(void)__attribute__((alias(#name)));

HINTED(_Znwm)
HINTED(_Znam)
HINTED(_ZnwmRKSt9nothrow_t)
HINTED(_ZnamRKSt9nothrow_t)
HINTED(_ZnwmSt11align_val_t)
HINTED(_ZnamSt11align_val_t)
HINTED(_ZnwmSt11align_val_tRKSt9nothrow_t)
HINTED(_ZnamSt11align_val_tRKSt9nothrow_t)

#define UNUSED __attribute__((unused))
#define DELETE(name, parameters, simpler)                                                          \
  EXPORT void name parameters {                                                                    \
    if (owns_all())                                                                                \
      deallocate(CALL_SITE("operator delete"), pointer);                                           \
    else                                                                                           \
      simpler;                                                                                     \
  }

DELETE(_ZdlPv, (void *pointer), free(pointer))
DELETE(_ZdaPv, (void *pointer), _ZdlPv(pointer))
DELETE(_ZdlPvm, (void *pointer, UNUSED size_t bytes), _ZdlPv(pointer))
DELETE(_ZdaPvm, (void *pointer, UNUSED size_t bytes), _ZdaPv(pointer))
DELETE(_ZdlPvRKSt9nothrow_t, (void *pointer, UNUSED const void *tag), _ZdlPv(pointer))
DELETE(_ZdaPvRKSt9nothrow_t, (void *pointer, UNUSED const void *tag), _ZdaPv(pointer))
DELETE(_ZdlPvSt11align_val_t, (void *pointer, UNUSED size_t alignment), free(pointer))
DELETE(_ZdaPvSt11align_val_t, (void *pointer, size_t alignment),
       _ZdlPvSt11align_val_t(pointer, alignment))
DELETE(_ZdlPvmSt11align_val_t, (void *pointer, UNUSED size_t bytes, size_t alignment),
       _ZdlPvSt11align_val_t(pointer, alignment))
DELETE(_ZdaPvmSt11align_val_t, (void *pointer, UNUSED size_t bytes, size_t alignment),
       _ZdaPvSt11align_val_t(pointer, alignment))
DELETE(_ZdlPvSt11align_val_tRKSt9nothrow_t,
       (void *pointer, size_t alignment, UNUSED const void *tag),
       _ZdlPvSt11align_val_t(pointer, alignment))
DELETE(_ZdaPvSt11align_val_tRKSt9nothrow_t,
       (void *pointer, size_t alignment, UNUSED const void *tag),
       _ZdaPvSt11align_val_t(pointer, alignment))
