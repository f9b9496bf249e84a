// Reads from a module's .eh_frame how to get from one frame to its caller's.
//
// Only three values matter for a stack: the return address, rsp and rbp. A rule for those fits in
// one word, so the unwinder can cache it and take no lock. libgcc's unwinder interprets the tables
// anew for each frame, and libunwind's opens descriptors that the program may close or reuse.
#pragma once

#include "base/compiler.h"

enum frame_kind {
  FRAME_LAST,      // The stack ends here, or nothing is known about this code.
  FRAME_POINTER,   // The caller's rsp is rbp + 16, and its rbp is at rbp.
  FRAME_FROM_SP,   // The caller's rsp is rsp + offset.
  FRAME_FROM_BP,   // The caller's rsp is rbp + offset.
  FRAME_REALIGNED, // The caller's rsp is stored at rbp - offset, and its rbp is at rbp.
  FRAME_SIGNAL,    // A ucontext_t is at rsp.
};

enum { RULE_OFFSET_BITS = 20, RULE_BP_BITS = 7, RULE_KIND_BITS = 3 };

struct frame_rule {
  enum frame_kind kind;
  uint32_t offset_words;
  uint32_t bp_words; // The caller's rbp is this many words below its rsp; 0 if rbp still holds it.
};

// `pc` is inside an instruction: for a return address, subtract 1.
struct frame_rule cfi_rule_at(uintptr_t pc);
