// Starts the runtime, ends it after the last destructor, and starts it afresh in a forked child.
#include "base/address_space.h"
#include "base/real_function.h"
#include "base/reentrancy.h"
#include "blocks/registry.h"
#include "checkpoint/checkpoint.h"
#include "checkpoint/fatal_signals.h"
#include "checkpoint/memprof_text.h"
#include "checkpoint/writer_thread.h"
#include "leaks/scan.h"
#include "options/options.h"
#include "options/output_paths.h"
#include "profile/process_record.h"
#include "profile/profile_file.h"
#include "profile/record_queue.h"
#include "stacks/driver_memory.h"
#include "stacks/modules.h"
#include "startup/restart.h"
#include "stats/context_stats.h"
#include "stats/faults.h"
#include "stats/timeline.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

int __cxa_atexit(void (*handler)(void *), void *argument, void *module);
int __cxa_at_quick_exit(void (*handler)(void *), void *module);
extern void *__libc_stack_end;

static struct thread_roots exiting_thread;
static bool can_scan;

static void before_fork(void) {
  const struct profile_source *source;
  for (size_t i = 0; (source = profile_source_at(i)); i++)
    if (source->before_fork)
      source->before_fork();
}

static void tell_sources_of_fork(bool in_child) {
  const struct profile_source *source;
  for (size_t i = 0; (source = profile_source_at(i)); i++)
    if (source->after_fork)
      source->after_fork(in_child);
}

static void after_fork_in_parent(void) {
  tell_sources_of_fork(false);
}

// No lock is taken for a fork. The child lets go of all that another thread may have been changing.
static void after_fork_in_child(void) {
  int saved_errno = errno;
  internal_memory_after_fork();
  clock_restart();
  queue_after_fork();
  profile_file_after_fork();
  modules_after_fork();
  contexts_after_fork();
  stats_after_fork();
  timeline_after_fork();
  faults_after_fork();
  driver_memory_after_fork();
  blocks_after_fork();
  host_after_fork();
  writer_after_fork();
  signals_after_fork();
  checkpoint_start(true);
  tell_sources_of_fork(true);
  writer_start();
  errno = saved_errno;
}

static void last_steps(void) {
  if (can_scan && options.detect_leaks && queue_is_open())
    leaks_scan(&exiting_thread);
  if (options.dump_at_exit)
    text_print_mibs();
  if (options.atexit)
    text_print_stats("MemProfiler exit stats:\n");
}

// Then only libc's frames and _start are left, and what lies in their gaps is stale.
static bool main_has_returned(const struct call_site *site) {
  struct stack stack;
  unwind(site, &stack);
  for (size_t i = 0; i + 1 < stack.depth; i++)
    if (module_key(stack.returns[i]) != module_key(stack.returns[0]))
      return false;
  return gettid() == getpid() && stack.depth + 1 < options.malloc_context_size &&
         (uintptr_t)site->frame > (uintptr_t)__builtin_thread_pointer();
}

static void at_exit(void *unused) {
  (void)unused;
  // Saves the registers that hold the callers' values in this frame.
  __builtin_unwind_init();
  if (!checkpoint_is_ours())
    return;
  signals_wait_if_dying();
  const struct call_site *site = CALL_SITE("exit");
  enum { SAVED_REGISTERS = 6, RED_ZONE_BYTES = 128 };
  exiting_thread.stack_pointer = (uintptr_t)__libc_stack_end + RED_ZONE_BYTES;
  if (!main_has_returned(site))
    exiting_thread.stack_pointer = (uintptr_t)(site->frame - SAVED_REGISTERS) + RED_ZONE_BYTES;
  can_scan = !guard_is_held();
  bool had_writer = writer_stop();
  if (had_writer && !has_spare_descriptor())
    writer_start();
  checkpoint_drained(PROF_EXITED, last_steps);
}

static void on_quick_exit(void *unused) {
  (void)unused;
  signals_wait_if_dying();
  checkpoint_all(PROF_EXITED_AT_ONCE, 0);
}

// glibc passes a library's constructors the arguments of main.
__attribute__((constructor(101))) static void start(int argc, char **argv) {
  int saved_errno = errno;
  bool before = own_work_begin();
  restart_if_behind_libc(CALL_SITE("start"), argv);
  clock_ns();
  real_functions_resolve_all();
  options_load();
  paths_start();
  process_record_start(argc, argv);
  checkpoint_start(false);
  if (options.dump_at_exit)
    queue_open();
  // With no module named, and ahead of libc's own, these run after every destructor.
  __cxa_atexit(at_exit, NULL, NULL);
  __cxa_at_quick_exit(on_quick_exit, NULL);
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
  host_start();
  signals_start();
  // The file is there from the start, and a problem with it is told now and not hours later.
  checkpoint_all(PROF_RUNNING, 0);
  writer_start();
  own_work_end(before);
  errno = saved_errno;
}
