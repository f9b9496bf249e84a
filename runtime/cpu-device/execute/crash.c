// Says where a kernel crashed: the kernel, the work-item and the source line.
#include "execute/crash.h"
#include "execute/group.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static const int fault_signals[] = {SIGSEGV, SIGBUS};
static struct sigaction earlier_actions[NSIG];

void print_calls(const struct calls *calls, uint32_t innermost) {
  const struct cpu_module *module = this_group()->grid->launch.module;
  const char *relation = "at";
  uint32_t kept = smaller(calls->depth, KEPT_CALLS);
  for (uint32_t frame = 0; frame <= kept; ++frame) {
    uint32_t index = frame ? calls->locations[kept - frame] : innermost;
    if (frame == 1 && calls->depth > kept)
      fprintf(stderr, "    through %u more calls\n", calls->depth - kept);
    for (; index; index = module->locations[index].inlined_at) {
      const struct cpu_location *location = &module->locations[index];
      fprintf(stderr, "    %s %s:%u\n", relation, module->files[location->file], location->line);
      relation = "called from";
    }
  }
}

// Kernels fault in their own code, where they hold no lock of libc's, so a handler may use stdio.
void begin_last_report(const char *what) {
  const struct cpu_wave *wave = &this_wave->visible;
  const uint32_t *group = wave->group->id;
  fflush(stdout);
  flockfile(stderr);
  fprintf(stderr,
          "gpu-memprof CPU device: kernel %s %s in work-item (%u, %u, %u) of group (%u, %u, %u)\n",
          this_group()->grid->launch.kernel->demangled_name, what, wave->item_id[0][wave->lane],
          wave->item_id[1][wave->lane], wave->item_id[2][wave->lane], group[0], group[1], group[2]);
}

// Threads that crash later wait here until the first one's report is whole.
static void report(const char *what) {
  static atomic_flag is_reported = ATOMIC_FLAG_INIT;
  flockfile(stderr);
  if (!atomic_flag_test_and_set(&is_reported)) {
    begin_last_report(what);
    print_calls(&this_wave->calls, this_wave->visible.location);
    funlockfile(stderr);
  }
  funlockfile(stderr);
}

void abort_kernel(const char *what) {
  report(what);
  abort();
}

static void pass_on(int number, siginfo_t *info, void *context) {
  const struct sigaction *earlier = &earlier_actions[number];
  bool is_function = earlier->sa_handler != SIG_DFL && earlier->sa_handler != SIG_IGN;
  if (is_function && !(earlier->sa_flags & SA_RESETHAND)) {
    earlier->sa_sigaction(number, info, context);
    return;
  }
  // A fault happens again when this handler returns. A signal that was sent does not.
  sigaction(number, earlier, NULL);
  if (info->si_code <= 0)
    raise(number);
}

static void on_fault(int number, siginfo_t *info, void *context) {
  if (this_wave && info->si_code > 0) {
    char what[64] = "used an invalid address";
    // Linux does not report an address that is outside the address space.
    if (info->si_code != SI_KERNEL)
      snprintf(what, sizeof what, "used the invalid address 0x%lx", (uintptr_t)info->si_addr);
    report(what);
  }
  pass_on(number, info, context);
}

static void install_handlers(void) {
  for (size_t i = 0; i < COUNT_OF(fault_signals); ++i) {
    struct sigaction *earlier = &earlier_actions[fault_signals[i]];
    sigaction(fault_signals[i], NULL, earlier);
    // The earlier handler will run inside ours, so ours takes its mask and its flags.
    struct sigaction ours = *earlier;
    ours.sa_sigaction = on_fault;
    ours.sa_flags = (ours.sa_flags | SA_SIGINFO | SA_ONSTACK) & ~SA_RESETHAND;
    sigaction(fault_signals[i], &ours, NULL);
  }
}

void watch_for_crashes(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, install_handlers);
}
