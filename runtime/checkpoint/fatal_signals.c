// Installs a handler wherever a fatal signal has its default action, and hides that from the
// program.
//
// The program's own handlers are installed as they are, with two exceptions that must be wrapped:
// for SIGABRT and with SA_RESETHAND, libc or the kernel restores the default action without a call
// that the runtime could see.
#include "checkpoint/fatal_signals.h"

#include "base/file_io.h"
#include "base/fork.h"
#include "base/internal_alloc.h"
#include "base/os.h"
#include "base/real_function.h"
#include "base/reentrancy.h"
#include "checkpoint/checkpoint.h"
#include "checkpoint/memprof_dump.h"
#include "options/options.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STACK_BYTES = 256 << 10, NAP_NS = 10 * NS_PER_MS };

static const int fatal_signals[] = {SIGHUP,  SIGINT,  SIGQUIT,  SIGILL,  SIGTRAP, SIGABRT,
                                    SIGBUS,  SIGFPE,  SIGUSR1,  SIGSEGV, SIGUSR2, SIGPIPE,
                                    SIGALRM, SIGTERM, SIGXCPU,  SIGXFSZ, SIGPROF, SIGIO,
                                    SIGPWR,  SIGSYS,  SIGVTALRM};

static uint64_t watched;
static struct sigaction program_actions[NSIG];
static char *own_stack;

static atomic_bool is_dying;
CLEAR_IN_CHILD(is_dying);
static siginfo_t fatal_signal;
static THREAD_LOCAL bool is_finishing;

bool signal_is_watched(int number) {
  return number > 0 && number < SIGRTMIN && watched >> number & 1;
}

void signals_wait_if_dying(void) {
  while (is_dying && !is_finishing && checkpoint_is_ours() && !guard_is_held())
    sleep_ns(NAP_NS);
}

static bool is_named_in_options(int number) {
  return (number == SIGABRT && options_given.handle_abort) ||
         (number == SIGSEGV && options_given.handle_segv);
}

// Text needs the symboliser, which may hang in a process that has crashed. So it is written only where
// MemProf would write it, and the options ask for that.
static void dump_as_memprof(int number) {
  static const char notice[] = "MemProfiler:DEADLYSIGNAL\n";
  bool is_fault = number == SIGSEGV || number == SIGBUS || number == SIGFPE;
  if (!options_ask_for_dumps() ||
      !(is_named_in_options(number) || (is_fault && options.as_memprof)))
    return;
  write_fully(STDERR_FILENO, notice, sizeof notice - 1);
  bool was_own_work = checkpoint_lock();
  memprof_dump();
  checkpoint_unlock(was_own_work);
  if (options.as_memprof && is_named_in_options(number))
    syscall(SYS_exit_group, (int)options.exitcode);
}

static void write_profile(void) {
  checkpoint_all(PROF_SIGNALLED, fatal_signal.si_signo);
  dump_as_memprof(fatal_signal.si_signo);
}

// In a handler the signal stays blocked until it returns, so a core dump shows the real place.
static void take_default_action(const siginfo_t *info) {
  REAL(sigaction)(info->si_signo, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
  if (syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), info->si_signo, info) != 0)
    raise(info->si_signo);
}

static void die(void) {
  is_finishing = true;
  checkpoint_prepare_to_end();
  arch_call_on_stack(write_profile, own_stack + STACK_BYTES); // The one in use may be small.
  take_default_action(&fatal_signal);
}

// Such a signal cannot be put off: returning from the handler would only raise it again.
static bool comes_back_at_once(const siginfo_t *info) {
  int number = info->si_signo;
  return number == SIGABRT || (info->si_code > 0 && (number == SIGSEGV || number == SIGBUS ||
                                                     number == SIGILL || number == SIGFPE));
}

static void on_fatal_signal(int number, siginfo_t *info, void *context) {
  (void)context;
  int saved_errno = errno;
  info->si_signo = number;
  // The first process of a container is not killed by a signal that it has no handler for.
  if (getpid() == 1 && !comes_back_at_once(info))
    return;
  if (!checkpoint_is_ours() || is_finishing) {
    take_default_action(info);
  } else if (atomic_exchange(&is_dying, true)) {
    if (guard_is_held() && comes_back_at_once(info))
      take_default_action(info);
    signals_wait_if_dying();
  } else {
    fatal_signal = *info;
    if (comes_back_at_once(info))
      die();
    else
      CALL_OUTSIDE_GUARD(die);
  }
  errno = saved_errno;
}

static int install(int number, const struct sigaction *action);

static void wrap_program_handler(int number, siginfo_t *info, void *context) {
  struct sigaction action = program_actions[number];
  if (action.sa_flags & SA_RESETHAND)
    install(number, &(struct sigaction){.sa_handler = SIG_DFL});
  if (action.sa_handler == SIG_DFL)
    on_fatal_signal(number, info, context);
  else if (action.sa_handler != SIG_IGN)
    action.sa_sigaction(number, info, context);
  // After abort(), the process dies when this handler returns. If something else sent the signal,
  // the program goes on, and the next checkpoint marks the profile as running again.
  if (number == SIGABRT) {
    checkpoint_all(PROF_SIGNALLED, number);
    checkpoint_resume();
  }
}

static int install(int number, const struct sigaction *action) {
  struct sigaction given = *action;
  if (action->sa_handler == SIG_DFL) {
    given.sa_sigaction = on_fatal_signal;
    given.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    sigfillset(&given.sa_mask);
  } else if (action->sa_handler != SIG_IGN &&
             (number == SIGABRT || action->sa_flags & SA_RESETHAND)) {
    given.sa_sigaction = wrap_program_handler;
    given.sa_flags = (given.sa_flags | SA_SIGINFO) & ~SA_RESETHAND;
  }
  program_actions[number] = *action;
  return REAL(sigaction)(number, &given, NULL);
}

int signals_set_action(int number, const struct sigaction *action, struct sigaction *old) {
  if (!signal_is_watched(number))
    return REAL(sigaction)(number, action, old);
  struct sigaction before;
  if (REAL(sigaction)(number, NULL, &before) != 0)
    return -1;
  if (before.sa_sigaction == on_fatal_signal || before.sa_sigaction == wrap_program_handler)
    before = program_actions[number];
  int result = 0;
  if (action) // A child of vfork shares the table above with its parent, but not the actions.
    result = checkpoint_is_ours() ? install(number, action) : REAL(sigaction)(number, action, NULL);
  if (old)
    *old = before;
  return result;
}

void signals_add_stack(void **memory) {
  stack_t current;
  if (!signal_is_watched(SIGSEGV) || sigaltstack(NULL, &current) != 0 ||
      !(current.ss_flags & SS_DISABLE))
    return;
  if (!*memory)
    *memory = internal_alloc(STACK_BYTES);
  if (*memory)
    sigaltstack(&(stack_t){.ss_sp = *memory, .ss_size = STACK_BYTES}, NULL);
}

void signals_start(void) {
  // Loaded by dlopen, the runtime does not get the program's calls to sigaction, so it could not
  // hide its handlers.
  if (!options.handle_signals || !is_interposed())
    return;
  own_stack = internal_alloc(STACK_BYTES);
  if (!own_stack)
    return;
  for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
    int number = fatal_signals[i];
    struct sigaction action;
    if ((number == SIGABRT && !options.handle_abort) ||
        (number == SIGSEGV && !options.handle_segv) || REAL(sigaction)(number, NULL, &action) != 0)
      continue;
    watched |= UINT64_C(1) << number;
    install(number, &action);
  }
  void *first_signal_stack = NULL;
  signals_add_stack(&first_signal_stack);
}
