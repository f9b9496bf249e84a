// Gathers what changed from every part of the runtime and closes it with a status record.
#include "checkpoint/checkpoint.h"

#include "base/file_io.h"
#include "base/fork.h"
#include "base/log.h"
#include "base/reentrancy.h"
#include "blocks/live_sets.h"
#include "checkpoint/totals.h"
#include "checkpoint/writer_thread.h"
#include "heap/instrumented_modules.h"
#include "leaks/scan.h"
#include "profile/profile_file.h"
#include "profile/record_queue.h"
#include "profile/record_source.h"
#include "stats/context_stats.h"
#include "stats/faults.h"
#include "stats/named_ranges.h"
#include "stats/resident.h"
#include "stats/timeline.h"

#include <errno.h>
#include <unistd.h>

enum {
  // After a routine checkpoint, wait at least this many times as long before the next.
  PAUSE_FACTOR = 25,
  // The same for those that read the counters of all live blocks.
  WALK_PAUSE_FACTOR = 50,
  // The last checkpoint compacts the file if it has replaced this many records.
  RECORDS_WORTH_COMPACTING = 4096,
};

static struct {
  struct lock lock;
  pid_t pid;
  bool is_child;
  _Atomic enum prof_ending ending;
  uint64_t next_routine_ns, next_walk_ns;
  uint64_t written_peaks[PROF_SPACES];
} state;
CLEAR_IN_CHILD(state);

static THREAD_LOCAL bool is_ending;

static void write_peaks(void) {
  for (enum prof_space space = 0; space < PROF_SPACES; space++) {
    uint64_t number = space_peaks[space].number;
    if (number != state.written_peaks[space])
      live_sets_write_peak(space);
    state.written_peaks[space] = number;
  }
}

static void write_notes(void) {
  struct prof_note note;
  for (const char *text = log_take_note(&note.time_ns); text; text = log_take_note(&note.time_ns))
    profile_add(&(struct prof_record){PROF_NOTE, PROF_FIELDS(note), .strings = {text}});
}

static void write_checkpoint(bool walk_live, int signal) {
  // A child that only goes on to exec leaves no file.
  if (state.is_child && !context_count())
    return;
  for (const struct record_source *source = first_record_source(); source; source = source->next)
    if (source->checkpoint)
      source->checkpoint();
  timeline_flush(true);
  size_t replaced_records = totals_write(walk_live);
  write_peaks();
  faults_write();
  named_ranges_write();
  write_notes();
  struct prof_status status = {.time_ns = clock_ns(),
                               .measured = PROF_HAS_PROGRAM_CLOCK | host_measured() |
                                           (leaks_scanned() ? PROF_HAS_LEAKS : 0) |
                                           (profile_has_losses() ? PROF_LOST_RECORDS : 0),
                               .ending = state.ending,
                               .signal = signal,
                               .peak_rss_bytes = peak_resident_bytes()};
  profile_add(&(struct prof_record){PROF_STATUS, PROF_FIELDS(status)});
  if (state.ending != PROF_RUNNING && replaced_records >= RECORDS_WORTH_COMPACTING)
    profile_file_request_compaction();
  if (!queue_flush() && !writer_flush())
    WARN_ONCE(
        "cannot write the profile: the program has no file descriptor left; raise `ulimit -n`");
}

void checkpoint_routine(void) {
  guard_enter();
  if (lock_try(&state.lock)) {
    if (state.ending == PROF_RUNNING && queue_is_open() && clock_ns() >= state.next_routine_ns) {
      uint64_t start_ns = clock_ns(), start_cpu_ns = thread_cpu_ns();
      bool walk_live = start_ns >= state.next_walk_ns;
      write_checkpoint(walk_live, 0);
      uint64_t cost_ns = thread_cpu_ns() - start_cpu_ns;
      if (walk_live)
        state.next_walk_ns = start_ns + WALK_PAUSE_FACTOR * cost_ns;
      else
        state.next_routine_ns = start_ns + PAUSE_FACTOR * cost_ns;
    }
    lock_drop(&state.lock);
  }
  guard_leave();
}

void checkpoint_prepare_to_end(void) {
  if (!checkpoint_is_ours()) // A child of vfork shares its parent's variables.
    return;
  is_ending = true;
  internal_reserve_open();
  if (guard_is_held())
    locks_allow_force();
}

bool checkpoint_lock(void) {
  guarded_lock(&state.lock);
  return own_work_begin();
}

void checkpoint_unlock(bool was_own_work) {
  own_work_end(was_own_work);
  guarded_unlock(&state.lock);
}

static void checkpoint(enum prof_ending ending, int signal, void (*work)(void)) {
  if (!checkpoint_is_ours() || (guard_is_held() && !is_ending))
    return;
  int saved_errno = errno;
  bool was_own_work = checkpoint_lock();
  state.ending = ending;
  if (work)
    work();
  if (queue_is_open())
    write_checkpoint(true, signal);
  warnings_print_held();
  checkpoint_unlock(was_own_work);
  errno = saved_errno;
}

void checkpoint_all(enum prof_ending ending, int signal) {
  checkpoint(ending, signal, NULL);
}

void checkpoint_resume(void) {
  if (checkpoint_is_ours())
    state.ending = PROF_RUNNING;
}

void checkpoint_drained(enum prof_ending ending, void (*work)(void)) {
  for (const struct record_source *source = first_record_source(); source; source = source->next)
    if (source->drain_pending && !guard_is_held())
      source->drain_pending();
  checkpoint(ending, 0, work);
}

bool checkpoint_is_ours(void) {
  return state.pid == getpid();
}

void checkpoint_start(bool is_child) {
  state.pid = getpid();
  state.is_child = is_child;
}
