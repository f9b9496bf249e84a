// How calls and signals lay out the stack.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

// Register numbers in DWARF.
enum { DWARF_FRAME_POINTER = 6, DWARF_STACK_POINTER = 7, DWARF_RETURN_ADDRESS = 16 };

// The words at a frame pointer. The caller's stack pointer is just past them.
enum { FRAME_SAVED_POINTER, FRAME_RETURN_ADDRESS, FRAME_RECORD_WORDS };

enum {
  RED_ZONE_BYTES = 128,   // A function may keep data this far below the stack pointer.
  CALLEE_SAVED_WORDS = 5, // What __builtin_unwind_init saves below the frame pointer.
};

// Where a signal frame has a register of the interrupted code, from the frame's stack pointer.
#define SIGNAL_FRAME_OFFSET(name) offsetof(ucontext_t, uc_mcontext.gregs[name])
#define SIGNAL_FRAME_PC SIGNAL_FRAME_OFFSET(REG_RIP)
#define SIGNAL_FRAME_SP SIGNAL_FRAME_OFFSET(REG_RSP)
#define SIGNAL_FRAME_BP SIGNAL_FRAME_OFFSET(REG_RBP)

static inline void arch_call_on_stack(void (*function)(void), void *stack_top) {
  __asm__ volatile("mov %%rsp, %%rbx\n\t"
                   "mov %1, %%rsp\n\t"
                   "call *%0\n\t"
                   "mov %%rbx, %%rsp"
                   :
                   : "r"(function), "r"(stack_top)
                   : "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "xmm0",
                     "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9",
                     "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "memory", "cc");
}
