// Keeps and runs the hooks.
#include "host/hooks.h"

#include "base/reentrancy.h"

enum { MAX_HOOKS = 5 };

typedef void (*alloc_hook)(const volatile void *, size_t);
typedef void (*free_hook)(const volatile void *);

atomic_bool hooks_may_be_set = true;

static struct {
  _Atomic(alloc_hook) on_alloc;
  _Atomic(free_hook) on_free;
} installed[MAX_HOOKS];
static atomic_int installed_count;

EXPORT int __sanitizer_install_malloc_and_free_hooks(alloc_hook on_alloc, free_hook on_free) {
  int index = on_alloc && on_free ? installed_count++ : MAX_HOOKS;
  if (index >= MAX_HOOKS)
    return 0;
  installed[index].on_free = on_free;
  installed[index].on_alloc = on_alloc;
  hooks_may_be_set = true;
  return index + 1;
}

void hooks_run_alloc(const void *pointer, size_t bytes) {
  if (!__sanitizer_malloc_hook && !__sanitizer_free_hook && !__sanitizer_ignore_free_hook &&
      !installed_count) {
    hooks_may_be_set = false;
    if (installed_count) // One came in just now.
      hooks_may_be_set = true;
  }
  if (reentrancy.own_work)
    return;
  if (__sanitizer_malloc_hook)
    __sanitizer_malloc_hook(pointer, bytes);
  for (int i = 0; i < MAX_HOOKS && installed[i].on_alloc; i++)
    installed[i].on_alloc(pointer, bytes);
}

bool hooks_run_free(const void *pointer) {
  if (reentrancy.own_work)
    return true;
  if (__sanitizer_ignore_free_hook && __sanitizer_ignore_free_hook(pointer))
    return false;
  if (__sanitizer_free_hook)
    __sanitizer_free_hook(pointer);
  for (int i = 0; i < MAX_HOOKS && installed[i].on_alloc; i++)
    installed[i].on_free(pointer);
  return true;
}
