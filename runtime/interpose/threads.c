// Interposes pthread_create, to prepare the program's threads and to know a driver's.
#include "base/real_function.h"
#include "base/reentrancy.h"
#include "heap/access_counters.h"
#include "host/thread_setup.h"
#include "stacks/driver_memory.h"
#include "stacks/driver_scope.h"

#include <pthread.h>

struct start {
  void *(*run)(void *);
  void *argument;
  struct stack started_by; // Only for a driver's thread.
};

static void note_own_stack(bool made_by_driver) {
  pthread_attr_t attributes;
  void *start;
  size_t bytes;
  bool before = own_work_begin();
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    if (pthread_attr_getstack(&attributes, &start, &bytes) == 0)
      driver_memory_note_mapping((uintptr_t)start, bytes, made_by_driver);
    pthread_attr_destroy(&attributes);
  }
  own_work_end(before);
}

static void *run_driver_thread(void *data) {
  struct start thread = *(struct start *)data;
  internal_free(data, sizeof thread);
  reentrancy.driver_thread = &thread.started_by;
  driver_memory_note_driver_code((uintptr_t)thread.run);
  note_own_stack(true);
  void *result = thread.run(thread.argument);
  note_own_stack(false);
  reentrancy.driver_thread = NULL;
  return result;
}

static void *run_thread(void *data) {
  void *(*run)(void *) = ((struct start *)data)->run;
  void *argument = ((struct start *)data)->argument;
  internal_free(data, sizeof(struct start));
  host_start_thread();
  return run(argument);
}

EXPORT int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument) {
  struct start *start =
      in_driver() || has_instrumented_code() ? internal_alloc(sizeof *start) : NULL;
  if (!start)
    return REAL(pthread_create)(id, attributes, run, argument);
  start->run = run;
  start->argument = argument;
  if (in_driver())
    driver_stack(&start->started_by);
  int error =
      REAL(pthread_create)(id, attributes, in_driver() ? run_driver_thread : run_thread, start);
  if (error)
    internal_free(start, sizeof *start);
  return error;
}
