// Runs checkpoints on a thread that libc does not know of.
//
// A pthread would take a single-threaded program off libc's fast paths, and keep the process alive
// after the program's last thread ends. This one also has its own descriptor table, so the program
// never sees a descriptor number taken. It needs thread-local storage only for libc and the
// runtime.
#include "checkpoint/writer_thread.h"

#include "base/biased_lock.h"
#include "base/clock.h"
#include "base/file_io.h"
#include "base/fork.h"
#include "base/log.h"
#include "base/os.h"
#include "base/reentrancy.h"
#include "checkpoint/checkpoint.h"
#include "checkpoint/writer_storage.h"
#include "options/options.h"
#include "profile/record_queue.h"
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
enum flush_state { FLUSH_DONE, FLUSH_WANTED, FLUSH_FAILED };

static struct {
  struct lock lock; // For starting and stopping.
  atomic_int tid;   // The kernel clears it when the thread ends.
  // Each request has its own word, so that one cannot overwrite another.
  atomic_bool must_stop;
  atomic_int flush_state;
  atomic_int wakeups; // The thread sleeps on this one. It goes up after each request.
} writer;
CLEAR_IN_CHILD(writer);
static THREAD_LOCAL bool is_writer;

// Kept over restarts and forks, in which the old thread is gone.
static char *stack;

static void wait_while(atomic_int *word, int value, uint64_t ns) {
  syscall(SYS_futex, word, FUTEX_WAIT, value, &(struct timespec){.tv_nsec = (long)ns});
}

static void wake_waiters(atomic_int *word) {
  syscall(SYS_futex, word, FUTEX_WAKE, INT32_MAX);
}

static void wake_writer(void) {
  writer.wakeups++;
  wake_waiters(&writer.wakeups);
}

static void flush_if_wanted(void) {
  if (writer.flush_state != FLUSH_WANTED)
    return;
  writer.flush_state = queue_flush() ? FLUSH_DONE : FLUSH_FAILED;
  wake_waiters(&writer.flush_state);
}

static int run(void *unused) {
  (void)unused;
  is_writer = true;
  reentrancy.own_work = true;
  warnings_hold();
  prctl(PR_SET_NAME, "gpu-memprof");
  if (syscall(SYS_close_range, 0, ~0U, 0) != 0)
    for (int fd = 0; fd < FALLBACK_FD_LIMIT; fd++)
      close_file(fd);

  uint64_t period_ns = options.checkpoint_ms * NS_PER_MS;
  uint64_t due_ns = clock_ns() + min_u64(period_ns, FIRST_CHECKPOINT_NS);
  for (;;) {
    int wakeups = writer.wakeups;
    clock_stop_epochs();
    flush_if_wanted();
    if (writer.must_stop)
      return 0;
    if (clock_ns() >= due_ns) {
      checkpoint_routine();
      due_ns = clock_ns() + period_ns;
    }
    uint64_t wake_ns = min_u64(due_ns, timeline_tick()), now = clock_ns();
    if (clock_advance_epoch())
      wake_ns = min_u64(wake_ns, now + CLOCK_EPOCH_NS);
    uint64_t nap_ns = wake_ns > now ? min_u64(wake_ns - now, MAX_NAP_NS) : 0;
    wait_while(&writer.wakeups, wakeups, nap_ns);
  }
}

void writer_start(void) {
  biased_locks_start();
  if (!options.checkpoint_ms)
    return;
  guarded_lock(&writer.lock);
  if (!writer.tid) {
    int flags = CLONE_VM | CLONE_FS | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM | CLONE_SETTLS |
                CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
    uint64_t mask = signals_block();
    writer.must_stop = false;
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
    writer.must_stop = true;
    wake_writer();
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
  writer.flush_state = FLUSH_WANTED;
  wake_writer();
  wait_while(&writer.flush_state, FLUSH_WANTED, ANSWER_NS);
  return writer.flush_state == FLUSH_DONE;
}
