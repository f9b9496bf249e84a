// <sanitizer/memprof_interface.h>, and what MemProf has of the other sanitizer headers.
#include "checkpoint/checkpoint.h"
#include "checkpoint/memprof_dump.h"
#include "checkpoint/memprof_text.h"
#include "host/allocator.h"
#include "host/ranges.h"
#include "options/options.h"
#include "options/output_paths.h"
#include "profile/profile_file.h"
#include "profile/record_queue.h"

EXPORT void __memprof_record_access_range(const volatile void *address, size_t bytes) {
  if (!(counting_modes & (ABI_COUNTS | ABI_DETAIL)))
    counting_modes |= ABI_COUNTS;
  count_range((const void *)address, bytes, ABI_READ);
}

EXPORT void __memprof_record_access(const volatile void *address) {
  __memprof_record_access_range(address, 1);
}

#define UNALIGNED(bits)                                                                            \
  EXPORT uint##bits##_t __sanitizer_unaligned_load##bits(const void *address) {                    \
    uint##bits##_t value;                                                                          \
    count_range(address, sizeof value, ABI_READ);                                                  \
    __builtin_memcpy(&value, address, sizeof value);                                               \
    return value;                                                                                  \
  }                                                                                                \
  EXPORT void __sanitizer_unaligned_store##bits(void *address, uint##bits##_t value) {             \
    count_range(address, sizeof value, ABI_WRITE);                                                 \
    __builtin_memcpy(address, &value, sizeof value);                                               \
  }
UNALIGNED(16)
UNALIGNED(32)
UNALIGNED(64)

// A signal handler may call the functions that follow while its thread is inside the runtime. Their
// work then waits until the interrupted call is over.

static void print_stats(void) {
  bool was_own_work = checkpoint_lock();
  text_print_stats("");
  checkpoint_unlock(was_own_work);
}

EXPORT void __memprof_print_accumulated_stats(void) {
  CALL_OUTSIDE_GUARD(print_stats);
}

static void dump(void) {
  queue_open();
  checkpoint_drained(PROF_RUNNING, memprof_dump);
}

EXPORT int __memprof_profile_dump(void) {
  CALL_OUTSIDE_GUARD(dump);
  return 0;
}

static void reset_text(void) {
  bool was_own_work = checkpoint_lock();
  text_reset();
  checkpoint_unlock(was_own_work);
}

// As in MemProf it starts the output anew, and keeps the counts.
EXPORT void __memprof_profile_reset(void) {
  CALL_OUTSIDE_GUARD(reset_text);
}

static const char *_Atomic wanted_report_path;

static void use_wanted_report_path(void) {
  bool was_own_work = checkpoint_lock();
  options.log_path = wanted_report_path;
  profile_file_relocate();
  checkpoint_unlock(was_own_work);
}

EXPORT void __sanitizer_set_report_path(const char *path) {
  if (!path)
    return;
  wanted_report_path = internal_strdup(path);
  CALL_OUTSIDE_GUARD(use_wanted_report_path);
}

EXPORT const char *__sanitizer_get_report_path(void) {
  return report_path();
}

struct stack_to_print {
  struct deferred step;
  struct stack stack;
};

// As a deferred step it runs inside the guard, but with no lock held.
static void print_stack_trace(struct deferred *step) {
  bool was_own_work = checkpoint_lock();
  text_print_stack(&((struct stack_to_print *)step)->stack);
  checkpoint_unlock(was_own_work);
  internal_free(step, sizeof(struct stack_to_print));
}

EXPORT void __sanitizer_print_stack_trace(void) {
  struct stack_to_print *wanted = internal_alloc(sizeof *wanted);
  if (!wanted)
    return;
  wanted->step.run = print_stack_trace;
  unwind(CALL_SITE("__sanitizer_print_stack_trace"), &wanted->stack);
  if (guard_is_held())
    guard_defer(&wanted->step);
  else
    print_stack_trace(&wanted->step);
}

EXPORT size_t __sanitizer_get_estimated_allocated_size(size_t bytes) {
  return bytes;
}

EXPORT int __sanitizer_get_ownership(const volatile void *pointer) {
  struct heap_block block;
  return find_block((const void *)pointer, &block);
}

EXPORT const void *__sanitizer_get_allocated_begin(const void *pointer) {
  struct heap_block block;
  uintptr_t address = (uintptr_t)pointer;
  return in_heap_zones(address) && heap_block_at(address, &block) &&
                 block.header->flags & HEADER_LIVE &&
                 address - block.address < max_u64(heap_block_bytes(block), 1)
             ? (const void *)block.address
             : NULL;
}

EXPORT size_t __sanitizer_get_allocated_size(const volatile void *pointer) {
  return allocated_bytes((const void *)pointer);
}

EXPORT size_t __sanitizer_get_allocated_size_fast(const volatile void *pointer)
    __attribute__((alias("__sanitizer_get_allocated_size")));

EXPORT size_t __sanitizer_get_current_allocated_bytes(void) {
  return space_live_bytes(PROF_HOST);
}

EXPORT size_t __sanitizer_get_heap_size(void) {
  size_t bytes = 0;
  for (const struct chunk *chunk = first_chunk(); chunk; chunk = chunk->next)
    if (chunk->head == chunk)
      bytes += chunk->kind == CHUNK_HUGE ? chunk->slot_bytes : chunk->span_bytes;
  return bytes;
}

EXPORT size_t __sanitizer_get_free_bytes(void) {
  size_t heap_bytes = __sanitizer_get_heap_size();
  return heap_bytes - min_u64(heap_bytes, space_live_bytes(PROF_HOST));
}

// What is given back to the kernel is no longer part of the heap.
EXPORT size_t __sanitizer_get_unmapped_bytes(void) {
  return 0;
}
