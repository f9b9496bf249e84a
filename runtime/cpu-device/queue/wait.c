// Makes the program's threads wait for commands. A thread that waits runs what it waits for, if no
// worker has begun to.
#include "queue/workers.h"

enum {
  MAX_BACKLOG = 1024, // Commands of one queue.
  BACKLOG_PATIENCE_NS = 20 * NS_PER_MS,
  EXIT_PATIENCE_NS = NS_PER_S,
};

static struct condition command_ended;

void wake_waiters(void) {
  wake_all(&command_ended);
}

static void sleep_on(struct command *command, uint64_t timeout_ns) {
  command->is_awaited = true;
  hurry_worker();
  wait_for_wake(&command_ended, LOCK_STREAMS, timeout_ns);
}

static void help_until_ended(struct command *command, struct selection awaited) {
  hold_command(command);
  while (!command->has_ended) {
    struct command *ready = take_ready(awaited);
    if (ready) {
      call_worker();
      run_command(ready);
    } else {
      sleep_on(command, NO_TIMEOUT);
    }
  }
  drop_command(command);
  call_worker();
}

void wait_for_command(struct command *command) {
  uint64_t last_serial = command->is_in_order ? command->serial : 0;
  help_until_ended(command, (struct selection){command->queue, .last_serial = last_serial});
}

// The newest command to wait for, so that a thread does not wake for each of the earlier ones.
static struct command *last_of_device(int device, uint64_t last_serial) {
  struct command *last = NULL;
  for (struct command *command = oldest_command(); command && command->serial <= last_serial;
       command = command->newer)
    if (command->queue->device == device)
      last = command;
  return last;
}

void wait_for_device(int device) {
  struct selection awaited = {.device = device, .last_serial = newest_serial()};
  for (struct command *last = last_of_device(device, awaited.last_serial); last;
       last = last_of_device(device, awaited.last_serial))
    help_until_ended(last, awaited);
}

// Returns whether the command ended in time.
static bool wait_a_while(struct command *command, uint64_t timeout_ns) {
  uint64_t end_ns = now_ns() + timeout_ns;
  for (uint64_t now = now_ns(); !command->has_ended && now < end_ns; now = now_ns())
    sleep_on(command, end_ns - now);
  return command->has_ended;
}

// Holds back a thread that launches faster than its kernels run, or their commands would fill the
// memory. It goes on if the queue stands still, since a kernel may be waiting for this thread.
void limit_backlog(struct queue *queue) {
  if (!queue->last || queue->pending < queue->backlog_floor + MAX_BACKLOG) {
    queue->backlog_floor = smaller(queue->backlog_floor, queue->pending);
    return;
  }
  struct command *last = hold_command(queue->last);
  uint64_t pending = queue->pending;
  while (!wait_a_while(last, BACKLOG_PATIENCE_NS) && queue->pending < pending)
    pending = queue->pending;
  if (!last->has_ended)
    queue->backlog_floor = queue->pending;
  drop_command(last);
}

static bool wait_while_it_progresses(struct command *command) {
  hold_command(command);
  uint64_t progress = command->progress;
  while (!wait_a_while(command, EXIT_PATIENCE_NS) && command->progress != progress)
    progress = command->progress;
  bool has_ended = command->has_ended;
  drop_command(command);
  return has_ended;
}

bool finish_pending_work(void) {
  // Each of a program's binaries asks at the exit, and one wait for a stuck command is enough.
  static uint64_t stuck_serial;
  HOLD(LOCK_STREAMS);
  uint64_t last_serial = newest_serial();
  while (oldest_command() && oldest_command()->serial <= last_serial) {
    uint64_t serial = oldest_command()->serial;
    if (serial == stuck_serial || !wait_while_it_progresses(oldest_command())) {
      stuck_serial = serial;
      return false;
    }
  }
  return true;
}
