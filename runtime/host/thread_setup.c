// Prepares the first thread when an instrumented module is loaded, and others when they start.
#include "host/thread_setup.h"

#include "checkpoint/fatal_signals.h"
#include "heap/access_counters.h"
#include "heap/instrumented_modules.h"
#include "heap/thread_state.h"
#include "host/stack_room.h"

#include <errno.h>

// Each instrumented translation unit calls it from its first constructor.
EXPORT void __gpu_memprof_module(unsigned mode) {
  static atomic_flag has_stack_room = ATOMIC_FLAG_INIT;
  if (!atomic_flag_test_and_set(&has_stack_room)) {
    int saved_errno = errno;
    stack_room_for_first_thread();
    errno = saved_errno;
  }
  counting_modes |= mode;
  instrumented_modules_add_unit((uintptr_t)__builtin_return_address(0));
  bool is_thread_started = table_entry_for((uintptr_t)__builtin_frame_address(0));
  if (!is_thread_started)
    host_start_thread();
}

// An instrumented function reads the table's address once, so the thread should have its own by
// then.
void host_start_thread(void) {
  access_counters_attach((uintptr_t)__builtin_frame_address(0));
  if (current_thread_state)
    signals_add_stack(&current_thread_state->signal_stack);
}
