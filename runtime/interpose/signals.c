// Interposes the functions that set a signal's action, to keep the runtime's handlers out of sight.
#include "base/real_function.h"
#include "checkpoint/fatal_signals.h"

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  return signals_set_action(number, action, old);
}

// Lets libc's function `set` work out the flags, then installs its action again through the
// runtime.
static sighandler_t set_handler(sighandler_t (*set)(int, sighandler_t), int number,
                                sighandler_t handler) {
  struct sigaction before, after;
  if (!signal_is_watched(number) || signals_set_action(number, NULL, &before) != 0)
    return set(number, handler);
  if (set(number, handler) == SIG_ERR)
    return SIG_ERR;
  if (REAL(sigaction)(number, NULL, &after) == 0)
    signals_set_action(number, &after, NULL);
  return before.sa_handler;
}

EXPORT sighandler_t signal(int number, sighandler_t handler) {
  return set_handler(REAL(signal), number, handler);
}

EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler) {
  return set_handler(REAL(__sysv_signal), number, handler);
}

EXPORT sighandler_t sysv_signal(int number, sighandler_t handler) {
  return set_handler(REAL(sysv_signal), number, handler);
}

// Only the kernel may point to a thread's signal stack. This copy is where the leak scan sees it.
static THREAD_LOCAL void *volatile signal_stack;

EXPORT int sigaltstack(const stack_t *stack, stack_t *old) {
  int result = REAL(sigaltstack)(stack, old);
  if (result == 0 && stack)
    signal_stack = stack->ss_flags & SS_DISABLE ? NULL : stack->ss_sp;
  return result;
}
