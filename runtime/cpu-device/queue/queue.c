// Keeps the commands that have not ended, and makes each ready when those that it follows have.
#include "queue/queue.h"
#include "queue/workers.h"

#include <pthread.h>

struct follower {
  struct follower *next;
  struct command *command;
};

static struct command *oldest, *newest;
static struct queue *busy_queues;
static uint64_t serials;

struct command *oldest_command(void) {
  return oldest;
}

uint64_t newest_serial(void) {
  return serials;
}

struct command *new_command(const struct action *action) {
  struct command *command = own_alloc(sizeof *command);
  command->action = *action;
  command->references = 1;
  return command;
}

struct command *hold_command(struct command *command) {
  ++command->references;
  return command;
}

void drop_command(struct command *command) {
  if (!command)
    return;
  --command->references;
  if (command->references)
    return;
  free_action(&command->action);
  own_free(command, sizeof *command);
}

void follow(struct command *command, struct command *earlier) {
  if (!earlier || earlier->has_ended)
    return;
  struct follower *follower = own_alloc(sizeof *follower);
  *follower = (struct follower){earlier->followers, command};
  earlier->followers = follower;
  ++command->unmet;
}

static void leave_queue(const struct command *command) {
  struct queue *queue = command->queue;
  if (queue->last == command)
    queue->last = NULL;
  --queue->pending;
  if (queue->pending)
    return;
  struct queue **link = &busy_queues;
  while (*link != queue)
    link = &(*link)->next_busy;
  *link = queue->next_busy;
  if (queue->when_idle)
    queue->when_idle(queue);
}

static void leave_pending(const struct command *command) {
  if (command->older)
    command->older->newer = command->newer;
  else
    oldest = command->newer;
  if (command->newer)
    command->newer->older = command->older;
  else
    newest = command->older;
}

static void end_command(struct command *command) {
  command->has_ended = true;
  if (command->action.kind == ACTION_NONE)
    command->end_ns = now_ns();
  while (command->followers) {
    struct follower follower = *command->followers;
    own_free(command->followers, sizeof follower);
    command->followers = follower.next;
    --follower.command->unmet;
    if (!follower.command->unmet)
      make_ready(follower.command);
  }
  leave_pending(command);
  leave_queue(command);
  if (command->is_awaited)
    wake_waiters();
  drop_command(command);
}

void run_command(struct command *command) {
  enum lock lock = LOCK_STREAMS;
  hold_command(command);
  drop_lock(&lock);
  run_action(&command->action, &command->progress);
  take_lock(lock);
  // If a host function forks, it has ended already in the child.
  if (!command->has_ended)
    end_command(command);
  drop_command(command);
}

void enqueue_beside(struct queue *queue, struct command *command) {
  command->queue = queue;
  command->serial = ++serials;
  command->due_ns = choose_due_ns();
  command->older = newest;
  if (newest)
    newest->newer = command;
  else
    oldest = command;
  newest = command;
  if (!queue->pending) {
    queue->next_busy = busy_queues;
    busy_queues = queue;
  }
  ++queue->pending;
  if (command->unmet)
    return;
  bool is_bookkeeping =
      command->action.kind == ACTION_NONE || command->action.kind == ACTION_DROP_BLOCK;
  if (is_bookkeeping) {
    run_action(&command->action, &command->progress);
    end_command(command);
    return;
  }
  make_ready(command);
  call_worker();
}

static bool must_follow(const struct queue *queue, const struct queue *other) {
  bool take_turns = queue->device == other->device && queue->is_blocking && other->is_blocking &&
                    (queue->is_null || other->is_null);
  return queue == other || take_turns;
}

void enqueue(struct queue *queue, struct command *command) {
  for (const struct queue *other = busy_queues; other; other = other->next_busy)
    if (must_follow(queue, other))
      follow(command, other->last);
  queue->last = command;
  command->is_in_order = true;
  enqueue_beside(queue, command);
}

bool has_work_ahead(const struct queue *queue) {
  for (const struct queue *other = busy_queues; other; other = other->next_busy)
    if (must_follow(queue, other))
      return true;
  return false;
}

// Pending work is the parent's: in the child it counts as done.
static void drop_parents_work(void) {
  while (oldest)
    end_command(oldest);
  forget_workers();
}

__attribute__((constructor)) static void drop_work_in_children(void) {
  pthread_atfork(NULL, NULL, drop_parents_work);
}
