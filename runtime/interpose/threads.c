// Interposes pthread_create, to prepare the program's threads and to know a driver's.
#include "base/fork.h"
#include "base/real_function.h"
#include "base/reentrancy.h"
#include "heap/access_counters.h"
#include "host/stack_room.h"
#include "host/thread_setup.h"
#include "stacks/driver_memory.h"
#include "stacks/driver_scope.h"

#include <pthread.h>

// What a new thread is told. It is in internal memory, and the thread frees it.
struct thread_start {
  void *(*run)(void *);
  void *argument;
  struct stack started_by; // Only for a driver's thread.
};

static void note_own_stack(bool made_by_driver) {
  pthread_attr_t attributes;
  void *start;
  size_t bytes;
  bool was_own_work = own_work_begin();
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    if (pthread_attr_getstack(&attributes, &start, &bytes) == 0)
      driver_memory_note_mapping((uintptr_t)start, bytes, made_by_driver);
    pthread_attr_destroy(&attributes);
  }
  own_work_end(was_own_work);
}

static void end_driver_thread(void *start) {
  note_own_stack(false);
  reentrancy.driver_thread = NULL;
  internal_free(start, sizeof(struct thread_start));
}

static void *run_driver_thread(void *data) {
  struct thread_start *start = data;
  void *result;
  reentrancy.driver_thread = &start->started_by;
  driver_memory_note_driver_code((uintptr_t)start->run);
  note_own_stack(true);
  // The thread may also end by pthread_exit or by being cancelled.
  pthread_cleanup_push(end_driver_thread, start);
  result = start->run(start->argument);
  pthread_cleanup_pop(true);
  return result;
}

static void *run_instrumented_thread(void *data) {
  struct thread_start *start = data;
  void *(*run)(void *) = start->run;
  void *argument = start->argument;
  internal_free(start, sizeof *start);
  host_start_thread();
  return run(argument);
}

static int create_instrumented_thread(pthread_t *id, const pthread_attr_t *attributes,
                                      struct thread_start *start) {
  pthread_attr_t roomy;
  if (stack_room_for_thread(attributes, &roomy) &&
      REAL(pthread_create)(id, &roomy, run_instrumented_thread, start) == 0)
    return 0;
  return REAL(pthread_create)(id, attributes, run_instrumented_thread, start);
}

EXPORT int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument) {
  fork_check();
  struct thread_start *start =
      in_driver() || has_instrumented_code() ? internal_alloc(sizeof *start) : NULL;
  if (!start)
    return REAL(pthread_create)(id, attributes, run, argument);
  start->run = run;
  start->argument = argument;
  int error;
  if (in_driver()) {
    driver_stack(&start->started_by);
    error = REAL(pthread_create)(id, attributes, run_driver_thread, start);
  } else {
    error = create_instrumented_thread(id, attributes, start);
  }
  if (error)
    internal_free(start, sizeof *start);
  return error;
}
