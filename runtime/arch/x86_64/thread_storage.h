// How glibc lays out a thread: the thread pointer points at a control block, and the modules'
// thread-local variables lie below it. For all threads but the first, both are at the stack's top.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  CONTROL_BLOCK_ALIGN = 64,
  CONTROL_BLOCK_BYTES = 8192, // More than glibc's struct pthread.
};

// The start of the control block.
struct control_block {
  struct control_block *self;
  void *dynamic_storage;
  struct control_block *self_again;
  uintptr_t flags_and_guards[5]; // Among them the stack protector's canary.
};

static inline bool arch_is_control_block(uintptr_t address) {
  const struct control_block *block = (const struct control_block *)address;
  return block->self == block && block->self_again == block;
}

// The bytes that a thread needs if the farthest of its variables is `reach` from the thread
// pointer.
static inline size_t arch_thread_area_bytes(size_t reach) {
  return reach + CONTROL_BLOCK_BYTES;
}

// Gives a zeroed area of that size a control block like this thread's. Returns its thread pointer.
static inline char *arch_start_thread_area(char *area, size_t reach) {
  struct control_block *block = (struct control_block *)(area + reach);
  *block = *(const struct control_block *)__builtin_thread_pointer();
  block->self = block;
  block->self_again = block;
  return (char *)block;
}

// The offset of a thread-local variable in its module's block of them.
#define ARCH_OFFSET_IN_THREAD_STORAGE(variable)                                                    \
  ({                                                                                               \
    size_t offset;                                                                                 \
    __asm__("movq $" #variable "@dtpoff, %0" : "=r"(offset));                                      \
    offset;                                                                                        \
  })
