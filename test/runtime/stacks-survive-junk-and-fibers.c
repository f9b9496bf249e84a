// Allocations with junk in the frame pointer, on a fiber and on a signal stack each get their line and
// their accesses. Code without frame pointers, and a signal frame, are walked through to main.
// RUN: %build_c -O1 %s -o %t && %profile %t && %expect %t.prof
// RUN: gcc -O2 -g -fno-builtin -fomit-frame-pointer -I%inputs %s -o %t.plain
// RUN: gpu-memprof run -o %t.prof -- %t.plain && %expect %t.prof --prefix PLAIN
// NOLINTBEGIN(bugprone-signal-handler)
#include "check.h"
#include <signal.h>
#include <ucontext.h>

// Calls its first argument with the second in %rbp. It has no unwind table.
void call_with_frame_pointer(void (*function)(void), unsigned long junk);
__asm__(".text\ncall_with_frame_pointer: push %rbp; mov %rsi, %rbp; call *%rdi; pop %rbp; ret");

static void under_junk(void) {
  free(touch(malloc(10), 1)); // EXPECT: allocs=6 host.accesses=6
}

static void on_fiber(void) {
  free(touch(malloc(20), 2)); // EXPECT: allocs=1 host.accesses=2
}

static void on_signal(int number) {
  free(touch(malloc(number), 3)); // EXPECT: allocs=1 host.accesses=3
}

NOINLINE static int descend(int depth) {
  volatile char varying[depth + 1];
  varying[0] = 0;
  if (depth)
    return descend(depth - 1) + varying[0];
  free(malloc(40));
  return varying[0];
}

int main(void) {
  unsigned long junk[] = {0, 1, 4096, -8UL, 1UL << 46, (unsigned long)junk};
  for (int i = 0; i < 6; i++)
    call_with_frame_pointer(under_junk, junk[i]);

  ucontext_t fiber, back;
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = malloc(32768), .ss_size = 32768};
  fiber.uc_link = &back;
  makecontext(&fiber, on_fiber, 0);
  swapcontext(&back, &fiber);

  sigaltstack(&fiber.uc_stack, NULL);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
  raise(SIGUSR1);       // PLAIN: allocs=1 max_size=10
  REQUIRE(!descend(9)); // PLAIN: allocs=1 max_size=40 host.accesses=absent
}
// NOLINTEND(bugprone-signal-handler)
