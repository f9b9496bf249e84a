// Pauses the writer thread and the checkpoints around a leak scan.
#include "checkpoint/leak_check.h"

#include "base/reentrancy.h"
#include "checkpoint/checkpoint.h"
#include "checkpoint/writer_thread.h"
#include "options/options.h"

#include <errno.h>

extern int __lsan_is_turned_off(void) __attribute__((weak));

static THREAD_LOCAL uintptr_t exit_stack;

bool leak_check_is_on(void) {
  return options.detect_leaks && !(__lsan_is_turned_off && __lsan_is_turned_off());
}

struct pause {
  bool had_writer, was_own_work;
  int saved_errno;
};

static bool pause_begin(struct pause *pause) {
  if (guard_is_held() || !checkpoint_is_ours() || !leak_check_is_on())
    return false;
  pause->saved_errno = errno;
  pause->had_writer = writer_stop();
  pause->was_own_work = checkpoint_lock();
  return true;
}

static void pause_end(const struct pause *pause) {
  checkpoint_unlock(pause->was_own_work);
  if (pause->had_writer)
    writer_start();
  errno = pause->saved_errno;
}

void leak_check_now(uintptr_t stack_pointer) {
  struct pause pause;
  if (!pause_begin(&pause))
    return;
  leaks_scan(stack_pointer);
  pause_end(&pause);
}

bool leak_check_finds_any(uintptr_t stack_pointer) {
  struct pause pause;
  if (!pause_begin(&pause))
    return false;
  bool has_leaks = leaks_exist(stack_pointer);
  pause_end(&pause);
  return has_leaks;
}

void leak_check_doomed(uintptr_t stack_pointer, block_filter is_doomed, void *data) {
  struct pause pause;
  if (!pause_begin(&pause))
    return;
  leaks_scan_doomed(stack_pointer, is_doomed, data);
  pause_end(&pause);
}

void leak_check_note_exit(uintptr_t stack_pointer) {
  exit_stack = stack_pointer;
}

uintptr_t leak_check_exit_stack(void) {
  return exit_stack;
}
