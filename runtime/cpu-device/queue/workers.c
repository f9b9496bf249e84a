// Runs ready commands. Each gets a thread of its own, since a running one may wait for it.
//
// One idle worker, the watcher, looks for work at short intervals for as long as commands keep
// coming. So a launch need not wake a thread, which would cost more than a small kernel does.
#include "queue/workers.h"
#include "own_threads.h"
#include "settings.h"

#include <stdlib.h>

enum {
  MAX_WORKERS = 256,
  WATCH_INTERVAL_NS = 100 * NS_PER_US,
  MAX_SHUFFLE_DELAY_NS = 4 * NS_PER_MS,
};

static struct {
  struct command *ready, *last_ready; // By due time.
  int count, sleeping;
  bool has_watcher;
  bool wants_watcher; // The next worker to wake or start becomes the watcher.
  struct condition has_job, is_urgent;
} workers;

uint64_t choose_due_ns(void) {
  static uint64_t draws;
  if (!settings()->shuffles)
    return 0;
  // SplitMix64.
  uint64_t bits = settings()->shuffle_seed + ++draws * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return now_ns() + (bits ^ bits >> 31) % MAX_SHUFFLE_DELAY_NS;
}

void make_ready(struct command *command) {
  struct command **link = &workers.ready;
  if (workers.last_ready && workers.last_ready->due_ns <= command->due_ns)
    link = &workers.last_ready->next_ready;
  while (*link && (*link)->due_ns <= command->due_ns)
    link = &(*link)->next_ready;
  command->next_ready = *link;
  *link = command;
  if (!command->next_ready)
    workers.last_ready = command;
}

static struct command *unlist(struct command *command, struct command *before) {
  if (before)
    before->next_ready = command->next_ready;
  else
    workers.ready = command->next_ready;
  if (workers.last_ready == command)
    workers.last_ready = before;
  return command;
}

static bool is_selected(const struct command *command, struct selection selection) {
  bool is_in_place = selection.queue ? command->queue == selection.queue
                                     : command->queue->device == selection.device;
  return is_in_place && command->serial <= selection.last_serial;
}

struct command *take_ready(struct selection selection) {
  struct command *before = NULL;
  for (struct command *command = workers.ready; command; command = command->next_ready) {
    if (command->action.kind != ACTION_HOST_CALL && is_selected(command, selection))
      return unlist(command, before);
    before = command;
  }
  return NULL;
}

static struct command *take_due(void) {
  struct command *first = workers.ready;
  return first && (!first->due_ns || first->due_ns <= now_ns()) ? unlist(first, NULL) : NULL;
}

// Returns NULL once no command has come for a whole interval.
static struct command *watch(void) {
  workers.has_watcher = true;
  struct command *command = take_due();
  for (uint64_t seen = 0; !command && (workers.ready || seen != newest_serial());) {
    seen = newest_serial();
    wait_for_wake(&workers.is_urgent, LOCK_STREAMS, WATCH_INTERVAL_NS);
    command = take_due();
  }
  workers.has_watcher = false;
  return command;
}

static void sleep_until_wanted(void) {
  ++workers.sleeping;
  while (!workers.wants_watcher)
    wait_for_wake(&workers.has_job, LOCK_STREAMS, NO_TIMEOUT);
  --workers.sleeping;
  workers.wants_watcher = false;
}

static void work(void) {
  take_lock(LOCK_STREAMS);
  for (;;) {
    sleep_until_wanted();
    struct command *command = watch();
    while (command) {
      call_worker();
      run_command(command);
      command = take_due();
      if (!command && !workers.has_watcher && !workers.wants_watcher)
        command = watch();
    }
  }
}

static void finish_at_exit(void) {
  finish_pending_work();
}

static void add_worker(void) {
  static bool finishes_at_exit;
  if (!finishes_at_exit)
    finishes_at_exit = atexit(finish_at_exit) == 0;
  ++workers.count;
  start_thread(work);
}

void call_worker(void) {
  if (!workers.ready || workers.has_watcher || workers.wants_watcher)
    return;
  if (!workers.sleeping && workers.count == MAX_WORKERS)
    return;
  workers.wants_watcher = true;
  if (workers.sleeping)
    wake_one(&workers.has_job);
  else
    add_worker();
}

void hurry_worker(void) {
  call_worker();
  if (workers.ready)
    wake_one(&workers.is_urgent);
}

void forget_workers(void) {
  fill_bytes(&workers, 0, sizeof workers);
}
