// Hands out seats.
//
// A thread still allocates and counts after its last destructor, so no destructor can give its seat
// back. It holds a robust mutex instead, which the kernel marks once the thread is really gone.
#include "heap/thread_state.h"

#include <errno.h>

THREAD_LOCAL struct seat *own_seat;
static _Atomic(struct seat *) seats;

static struct seat *add_seat(void) {
  struct seat *seat = internal_alloc(sizeof *seat);
  if (!seat)
    return NULL;
  pthread_mutexattr_t robust;
  pthread_mutexattr_init(&robust);
  pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&seat->taken, &robust);
  pthread_mutex_lock(&seat->taken);
  seat->next = seats;
  while (!atomic_compare_exchange_weak(&seats, &seat->next, seat)) {
  }
  return seat;
}

struct seat *seat_take(void) {
  if (own_seat)
    return own_seat;
  uint64_t mask = signals_block();
  for (struct seat *seat = seats; seat && !own_seat; seat = seat->next)
    if (pthread_mutex_trylock(&seat->taken) == EOWNERDEAD &&
        pthread_mutex_consistent(&seat->taken) == 0)
      own_seat = seat;
  if (!own_seat)
    own_seat = add_seat();
  signals_restore(mask);
  return own_seat;
}

struct seat *first_seat(void) {
  return seats;
}

void seats_after_fork(void) {
  seats = own_seat = NULL;
}
