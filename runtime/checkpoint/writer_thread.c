// Runs checkpoints on a thread that libc does not know of.
//
// A pthread would take a single-threaded program off libc's fast paths, and keep the process alive
// after the program's last thread ends. This one also has its own descriptor table, so the program
// never sees a descriptor number taken. It needs thread-local storage only for libc and the runtime.
#include "checkpoint/writer_thread.h"

#include "base/clock.h"
#include "base/file_io.h"
#include "base/reentrancy.h"
#include "checkpoint/checkpoint.h"
#include "options/options.h"
#include "profile/record_queue.h"

#include "base/log.h"
#include "base/os.h"
#include "checkpoint/writer_storage.h"
#include "stats/timeline.h"

#include <errno.h>

#include <linux/futex.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
  STACK_BYTES = 256 << 10,

  FIRST_CHECKPOINT_NS = 100 * NS_PER_MS,
  ANSWER_NS = 900 * NS_PER_MS,
  MAX_NAP_NS = 900 * NS_PER_MS,
  FALLBACK_FD_LIMIT = 4096,
  GONE_TRIES = 10000,
};
enum request { CARRY_ON, FLUSH, FLUSH_FAILED, STOP };

static struct {
  struct lock lock;
  atomic_int tid, request;
} writer;
static THREAD_LOCAL bool is_writer;

// Kept over restarts and forks, in which the old thread is gone.
static char *stack;

static void wait_while(atomic_int *word, int value, uint64_t ns) {
  syscall(SYS_futex, word, FUTEX_WAIT, value, &(struct timespec){.tv_nsec = (long)ns});
}

static void set_and_wake(atomic_int *word, int value) {
  *word = value;
  syscall(SYS_futex, word, FUTEX_WAKE, INT32_MAX);
}

static int run(void *unused) {
  (void)unused;
  is_writer = reentrancy.own_work = true;
  warnings_hold();
  prctl(PR_SET_NAME, "gpu-memprof");
  if (syscall(SYS_close_range, 0, ~0U, 0) != 0)
    for (int fd = 0; fd < FALLBACK_FD_LIMIT; fd++)
      close_file(fd);

  uint64_t period_ns = options.checkpoint_ms * NS_PER_MS;
  uint64_t due_ns = clock_ns() + min_u64(period_ns, FIRST_CHECKPOINT_NS);
  for (int request; (request = writer.request) != STOP;) {
    clock_stop_epochs();
    if (request == FLUSH) {
      set_and_wake(&writer.request, queue_flush() ? CARRY_ON : FLUSH_FAILED);
      continue;
    }
    if (clock_ns() >= due_ns) {
      checkpoint_routine();
      due_ns = clock_ns() + period_ns;
    }
    uint64_t wake_ns = min_u64(due_ns, timeline_tick()), now = clock_ns();
    if (clock_advance_epoch())
      wake_ns = min_u64(wake_ns, now + CLOCK_EPOCH_NS);
    wait_while(&writer.request, request, min_u64(wake_ns - min_u64(wake_ns, now), MAX_NAP_NS));
  }
  clock_stop_epochs();
  return 0;
}

void writer_start(void) {
  if (!options.checkpoint_ms)
    return;
  guarded_lock(&writer.lock);
  if (!writer.tid) {
    int flags = CLONE_VM | CLONE_FS | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM | CLONE_SETTLS |
                CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
    uint64_t mask = signals_block();
    writer.request = CARRY_ON;
    if (!stack)
      stack = internal_alloc(STACK_BYTES);
    void *thread_pointer = stack ? writer_storage_prepare() : NULL;
    if (!thread_pointer ||
        clone(run, stack + STACK_BYTES, flags, NULL, &writer.tid, thread_pointer, &writer.tid) < 0)
      WARN_ONCE("cannot start the thread that keeps the profile fresh (%s): SIGKILL would lose it; "
                "raise `ulimit -u`, or set checkpoint_ms=0",
                strerrordesc_np(errno));
    signals_restore(mask);
  }
  guarded_unlock(&writer.lock);
}

bool writer_stop(void) {
  // The thread may be waiting for a lock that the caller holds.
  if (guard_is_held() || !checkpoint_is_ours())
    return false;
  guarded_lock(&writer.lock);
  int tid = writer.tid;
  if (tid) {
    set_and_wake(&writer.request, STOP);
    while (writer.tid)
      wait_while(&writer.tid, tid, ANSWER_NS);
    // The kernel clears the word a moment before the thread leaves the process.
    for (int i = 0; i < GONE_TRIES && syscall(SYS_tgkill, getpid(), tid, 0) == 0; i++)
      sched_yield();
  }
  guarded_unlock(&writer.lock);
  return tid;
}

bool writer_flush(void) {
  if (!writer.tid || is_writer)
    return false;
  set_and_wake(&writer.request, FLUSH);
  wait_while(&writer.request, FLUSH, ANSWER_NS);
  return writer.request == CARRY_ON;
}

void writer_after_fork(void) {
  memset(&writer, 0, sizeof writer);
}
