// Starts the runtime, ends it after the last destructor, and starts it afresh in a forked child.
#include "base/fork.h"
#include "base/log.h"
#include "base/os.h"
#include "base/real_function.h"
#include "base/reentrancy.h"
#include "checkpoint/checkpoint.h"
#include "checkpoint/fatal_signals.h"
#include "checkpoint/leak_check.h"
#include "checkpoint/memprof_dump.h"
#include "checkpoint/memprof_text.h"
#include "checkpoint/writer_thread.h"
#include "heap/access_counters.h"
#include "interpose/deep_bind.h"
#include "interpose/new.h"
#include "options/options.h"
#include "options/output_paths.h"
#include "profile/process_record.h"
#include "profile/record_queue.h"
#include "profile/record_source.h"
#include "stacks/modules.h"
#include "startup/restart.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

int __cxa_atexit(void (*handler)(void *), void *argument, void *module);
int __cxa_at_quick_exit(void (*handler)(void *), void *module);

static uintptr_t live_stack_start; // Of the thread that exits.
static bool can_scan;

// What this thread is doing around fork(). _Fork and clone run no handlers, and set neither.
static THREAD_LOCAL bool is_in_fork;
static THREAD_LOCAL const struct record_source *locked_sources;

static void before_fork(void) {
  is_in_fork = true;
  // A signal handler that interrupted the runtime must not wait for a lock.
  locked_sources = guard_is_held() ? NULL : first_record_source();
  for (const struct record_source *source = locked_sources; source; source = source->next)
    if (source->before_fork)
      source->before_fork();
}

static void unlock_sources(void) {
  for (const struct record_source *source = locked_sources; source; source = source->next)
    if (source->after_fork)
      source->after_fork();
}

static void after_fork_in_parent(void) {
  unlock_sources();
  is_in_fork = false;
}

static void after_fork_in_child(void) {
  fork_note_child();
  unlock_sources();
  fork_check();
}

// Only a child of fork() gets a profile. One of clone may end with its first thread's exit, and a
// writer thread would keep it alive.
static void restart_in_child(void) {
  access_counters_empty_own_table();
  if (!is_in_fork) {
    queue_discard_all();
    return;
  }
  is_in_fork = false;
  checkpoint_start(true);
  writer_start();
}

static void last_steps(void) {
  if (can_scan && queue_is_open())
    leaks_scan(live_stack_start);
  if (options.dump_at_exit)
    memprof_dump();
  if (options.atexit)
    text_print_stats("MemProfiler exit stats:\n");
}

// If so, only libc's frames and _start are on the stack, and any pointer left there is stale.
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
  if (!checkpoint_is_ours())
    return;
  signals_wait_if_dying();
  checkpoint_prepare_to_end();
  live_stack_start = leak_check_exit_stack();
  if (!live_stack_start) // libc called exit by itself.
    live_stack_start =
        main_has_returned(CALL_SITE("exit")) ? (uintptr_t)__libc_stack_end : LIVE_STACK_START();
  can_scan = !guard_is_held() && leak_check_is_on();
  bool had_writer = writer_stop();
  if (had_writer && !has_spare_descriptor())
    writer_start();
  checkpoint_drained(PROF_EXITED, last_steps);
}

static void on_quick_exit(void *unused) {
  (void)unused;
  signals_wait_if_dying();
  checkpoint_prepare_to_end();
  checkpoint_all(PROF_EXITED_AT_ONCE, 0);
}

static void tell_if_heap_is_unseen(void) {
  if (!is_interposed())
    warn("libc's malloc comes before the profiler's, so the host heap is not seen; link the "
         "executable with -fgpu-memprof, or start it with `gpu-memprof run`");
  else if (!owns_malloc())
    log_note("the program has its own malloc, whose blocks are not seen; build without it, link "
             "its archive with -fgpu-memprof, or report its blocks with gpu_memprof_pool_alloc");
}

// glibc passes a library's constructors the arguments of main.
__attribute__((constructor(101))) static void start(int argc, char **argv) {
  int saved_errno = errno;
  bool was_own_work = own_work_begin();
  restart_if_behind_libc(CALL_SITE("start"), argv);
  clock_ns();
  real_functions_resolve_all();
  options_load();
  internal_reserve_make();
  paths_start();
  process_record_start(argc, argv);
  checkpoint_start(false);
  if (options.dump_at_exit)
    queue_open();
  // With no module named, and ahead of libc's own, these run after every destructor.
  __cxa_atexit(at_exit, NULL, NULL);
  __cxa_at_quick_exit(on_quick_exit, NULL);
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
  fork_watch(restart_in_child);
  new_start();
  deep_bind_start();
  tell_if_heap_is_unseen();
  signals_start();
  // The file is there from the start, and a problem with it is told now and not hours later.
  checkpoint_all(PROF_RUNNING, 0);
  writer_start();
  own_work_end(was_own_work);
  errno = saved_errno;
}
