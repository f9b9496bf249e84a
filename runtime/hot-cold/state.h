// The thread's word that says whether it is inside a call that makes cold blocks.
#pragma once

#include "abi/call_paths.h"
#include "base/linkage.h"

extern VISIBLE PER_THREAD uint64_t hint_state __asm__(ABI_HINT_STATE);

// Cold, and no allocator that takes hints is there to be asked.
enum { COLD_FOR_FALLBACK = ABI_PATH_IS_CHOSEN };

static inline bool is_cold_call(void) {
  return __builtin_expect(hint_state & ABI_PATH_IS_CHOSEN, 0);
}

static inline void restore_hint_state(const uint64_t *before) {
  hint_state = *before;
}

// Sets the state until the scope is left, by an exception too.
#define SET_HINT_STATE(value)                                                                      \
  __attribute__((cleanup(restore_hint_state))) uint64_t state_before = hint_state;                 \
  hint_state = (value)
