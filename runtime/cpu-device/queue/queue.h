// Commands, the order among them, and waiting for them. The caller holds LOCK_STREAMS, except
// where a function says otherwise.
#pragma once

#include "queue/action.h"

// The commands of one stream.
struct queue {
  int device;
  bool is_null, is_blocking; // A blocking queue takes turns with its device's null queue.
  struct command *last;      // NULL once that has ended.
  uint64_t pending;
  uint64_t backlog_floor; // Pending commands that limit_backlog has given up waiting for.
  void (*when_idle)(struct queue *queue);
  struct queue *next_busy;
};

struct command {
  struct action action;
  struct queue *queue;
  uint64_t serial; // Rises from one command to the next. A command follows only lower ones.
  uint64_t unmet, references;
  struct follower *followers;
  struct command *older, *newer; // Among those that have not ended.
  struct command *next_ready;
  uint64_t due_ns; // It starts no sooner, unless a thread waits for it.
  uint64_t end_ns; // Only for ACTION_NONE.
  _Atomic uint64_t progress;
  bool is_in_order; // It follows all earlier commands of its queue.
  bool has_ended, is_awaited;
};

// The command takes over the action's data. Give it to enqueue or to enqueue_beside.
struct command *new_command(const struct action *action);
// `earlier` may be NULL, or have ended.
void follow(struct command *command, struct command *earlier);
// The command may have ended and be gone on return, unless it is held.
void enqueue(struct queue *queue, struct command *command);
// The command follows only what it was told to. A later one of the queue must follow it.
void enqueue_beside(struct queue *queue, struct command *command);

struct command *hold_command(struct command *command);
void drop_command(struct command *command); // It may be NULL.

// Whether a new command of the queue would have to wait.
bool has_work_ahead(const struct queue *queue);

// These drop the lock while they wait.
void wait_for_command(struct command *command);
void wait_for_device(int device);
void limit_backlog(struct queue *queue);

// For the exit and for unloading code; call it without the lock. Waits for the commands that are
// pending now, and returns false if one of them makes no progress.
bool finish_pending_work(void);

// Between the files of this folder.
struct command *oldest_command(void);
uint64_t newest_serial(void);
void run_command(struct command *command); // Drops the lock meanwhile.
void wake_waiters(void);
