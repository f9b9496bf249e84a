// The functions of <sanitizer/lsan_interface.h> that a program calls.
#include "checkpoint/leak_check.h"
#include "leaks/ignore.h"

EXPORT void __lsan_disable(void) {
  leaks_begin_ignoring();
}

EXPORT void __lsan_enable(void) {
  leaks_end_ignoring();
}

EXPORT void __lsan_ignore_object(const void *pointer) {
  leaks_ignore_block((uintptr_t)pointer);
}

EXPORT void __lsan_register_root_region(const void *start, size_t bytes) {
  leaks_add_root((uintptr_t)start, bytes);
}

EXPORT void __lsan_unregister_root_region(const void *start, size_t bytes) {
  leaks_remove_root((uintptr_t)start, bytes);
}

EXPORT void __lsan_do_leak_check(void) {
  leak_check_now(LIVE_STACK_START());
  PREVENT_TAIL_CALL();
}

EXPORT int __lsan_do_recoverable_leak_check(void) {
  return leak_check_finds_any(LIVE_STACK_START());
}
