// Gives each thread a thread_state, and reuses those of threads that have ended.
//
// A thread still allocates and counts after its last destructor, so no destructor can give the
// state back. The thread holds a robust mutex instead, which the kernel marks once it is really
// gone.
#include "heap/thread_state.h"

#include "base/atomic_list.h"
#include "base/fork.h"
#include "base/os.h"

#include <errno.h>

THREAD_LOCAL struct thread_state *current_thread_state;
static _Atomic(struct thread_state *) thread_states;

static struct thread_state *add_thread_state(void) {
  struct thread_state *thread = internal_alloc(sizeof *thread);
  if (!thread)
    return NULL;
  pthread_mutexattr_t robust;
  pthread_mutexattr_init(&robust);
  pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&thread->taken, &robust);
  pthread_mutex_lock(&thread->taken);
  ATOMIC_LIST_PUSH(&thread_states, thread, next);
  return thread;
}

struct thread_state *thread_state_acquire(void) {
  if (current_thread_state)
    return current_thread_state;
  uint64_t mask = signals_block();
  for (struct thread_state *thread = thread_states; thread && !current_thread_state;
       thread = thread->next)
    if (pthread_mutex_trylock(&thread->taken) == EOWNERDEAD &&
        pthread_mutex_consistent(&thread->taken) == 0)
      current_thread_state = thread;
  if (!current_thread_state)
    current_thread_state = add_thread_state();
  signals_restore(mask);
  return current_thread_state;
}

struct thread_state *first_thread_state(void) {
  return thread_states;
}

static void forget_thread_states(void) {
  thread_states = NULL;
  current_thread_state = NULL;
}
RUN_IN_CHILD(forget_thread_states);
