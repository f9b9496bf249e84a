// Makes stacks larger for instrumented code.
//
// An instrumented function keeps its counters' addresses in registers that it must save, so the
// smallest frame that calls on, of 16 bytes, can grow to 64. Stacks therefore get four times the
// room.
#pragma once

#include <pthread.h>
#include <stdbool.h>

void stack_room_for_first_thread(void);

// Fills `roomy` with `wanted`, which may be NULL, but with a larger stack. It shares memory with
// `wanted`, so it must not be destroyed. Returns false if `wanted` should be used as it is.
bool stack_room_for_thread(const pthread_attr_t *wanted, pthread_attr_t *roomy);
