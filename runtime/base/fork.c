// Keeps the marker, and runs the table of actions in a child.
#include "base/fork.h"

#include "base/address_space.h"
#include "base/os.h"
#include "base/reentrancy.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

extern HIDDEN struct fork_action __start_fork_actions[], __stop_fork_actions[];

_Alignas(PAGE_BYTES) bool fork_marker[PAGE_BYTES];

static void (*_Atomic restart_child)(void);
static bool kernel_zeroes_marker;

void fork_watch(void (*restart)(void)) {
  kernel_zeroes_marker = pages_advise((uintptr_t)fork_marker, PAGE_BYTES, MADV_WIPEONFORK);
  fork_marker[0] = true;
  restart_child = restart;
}

bool fork_is_pending(void) {
  return restart_child && !fork_marker[0];
}

void fork_note_child(void) {
  if (!kernel_zeroes_marker)
    fork_marker[0] = false;
}

static void reset(void) {
  for (struct fork_action *action = __start_fork_actions; action < __stop_fork_actions; action++)
    if (action->state)
      memset(action->state, 0, action->bytes);
  fork_marker[0] = true;
  for (struct fork_action *action = __start_fork_actions; action < __stop_fork_actions; action++)
    if (action->run)
      action->run();
  restart_child();
}

void fork_reset_if_pending(void) {
  if (!fork_is_pending() || guard_is_held())
    return;
  int saved_errno = errno;
  uint64_t mask = signals_block();
  bool was_own_work = own_work_begin();
  if (fork_is_pending()) // A signal handler may just have done it.
    reset();
  own_work_end(was_own_work);
  signals_restore(mask);
  errno = saved_errno;
}
