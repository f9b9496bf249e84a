// Starts the device's threads. One thread starts all others, so a profiler that knows the first
// for a driver's knows them all, whichever call of the program's came to need them.
#include "own_threads.h"
#include "support.h"

#include <pthread.h>
#include <signal.h>

enum { RETRY_NS = 10 * NS_PER_MS };

struct request {
  struct request *next;
  void (*run)(void);
};

static struct {
  bool is_running;
  struct request *requests;
  struct condition has_request;
} starter;

static void *run_thread(void *run) {
  pthread_setname_np(pthread_self(), "cpu-device");
  ((void (*)(void))run)();
  return NULL;
}

static bool create_thread(void (*run)(void)) {
  pthread_t thread;
  return pthread_create(&thread, NULL, run_thread, (void *)run) == 0 && pthread_detach(thread) == 0;
}

static void serve_requests(void) {
  enum lock lock = take_lock(LOCK_THREADS);
  for (;;) {
    while (!starter.requests)
      wait_for_wake(&starter.has_request, lock, NO_TIMEOUT);
    struct request request = *starter.requests;
    own_free(starter.requests, sizeof request);
    starter.requests = request.next;
    drop_lock(&lock);
    while (!create_thread(request.run))
      nanosleep(&(struct timespec){.tv_nsec = RETRY_NS}, NULL);
    take_lock(lock);
  }
}

static void start_starter(void) {
  static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT};
  sigset_t blocked, before;
  sigfillset(&blocked);
  for (size_t i = 0; i < COUNT_OF(faults); ++i)
    sigdelset(&blocked, faults[i]);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  if (!create_thread(serve_requests))
    fatal("cannot start a thread; raise ulimit -u or ulimit -v");
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  starter.is_running = true;
}

void start_thread(void (*run)(void)) {
  HOLD(LOCK_THREADS);
  struct request *request = own_alloc(sizeof *request);
  *request = (struct request){starter.requests, run};
  starter.requests = request;
  if (!starter.is_running)
    start_starter();
  wake_one(&starter.has_request);
}

static void forget_starter(void) {
  fill_bytes(&starter, 0, sizeof starter);
}

__attribute__((constructor)) static void forget_starter_in_children(void) {
  pthread_atfork(NULL, NULL, forget_starter);
}
