// Learns what kind of code is loaded, and spreads ranges over counters.
#include "host/ranges.h"

#include "base/real_function.h"
#include "checkpoint/fatal_signals.h"
#include "heap/heap.h"
#include "heap/instrumented_modules.h"
#include "heap/live_blocks.h"
#include "heap/thread_state.h"
#include "interpose/malloc.h"
#include "interpose/new.h"
#include "profile/profile.h"

_Atomic unsigned counting_modes;

// Each instrumented module calls it from its first constructor.
EXPORT void __gpu_memprof_module(unsigned mode) {
  counting_modes |= mode;
  instrumented_modules_add_unit((uintptr_t)__builtin_return_address(0));
  if (!table_entry_for((uintptr_t)&mode))
    host_start_thread();
}

// One access in naive mode, the oracle that shares no code with what the pass inlines.
EXPORT void __gpu_memprof_naive(uintptr_t address) {
  if (counted_chunk_at(address))
    access_counters_add(address, 1);
}

void counting_note_tracked(void) {
  if (!(counting_modes & COUNTING_TRACKED))
    counting_modes |= COUNTING_TRACKED;
}

uint64_t host_measured(void) {
  unsigned modes = access_counters_are_lossy() ? 0 : counting_modes & (ABI_COUNTS | ABI_DETAIL);
  return (owns_malloc() || first_heap() ? PROF_HAS_HOST_HEAP : 0) |
         (modes ? PROF_HAS_HOST_ACCESSES : 0) | (modes == ABI_DETAIL ? PROF_HAS_HOST_DETAIL : 0) |
         (modes && all_code_is_instrumented ? PROF_HAS_ALL_HOST_CODE : 0);
}

bool host_wants_threads(void) {
  return counting_modes & (ABI_COUNTS | ABI_DETAIL);
}

// A function reads the table's address once, so it should find the thread's own.
void host_start_thread(void) {
  access_counters_attach((uintptr_t)__builtin_frame_address(0));
  if (current_thread_state)
    signals_add_stack(&current_thread_state->signal_stack);
}

void host_start(void) {
  new_start();
  if (!is_interposed())
    warn("libc's malloc comes before the profiler's, so the host heap is not seen; link the "
         "executable with -fgpu-memprof, or start it with `gpu-memprof run`");
  else if (!owns_malloc())
    profile_add_note("the program has its own malloc, whose blocks are not seen; build without it, "
                     "or report its blocks with gpu_memprof_pool_alloc");
}

void count_strided_accesses(struct strided_accesses accesses) {
  while (accesses.count) {
    const struct chunk *chunk = counted_chunk_at(accesses.address);
    unsigned bits = chunk && chunk->is_tracked ? chunk->granule_bits : ABI_CHUNK_BITS;
    uint64_t room = (UINT64_C(1) << bits) - accesses.address % (UINT64_C(1) << bits);
    uint64_t count = accesses.stride ? min_u64(accesses.count, (room - 1) / accesses.stride + 1)
                                     : accesses.count;
    if (chunk && accesses.address - chunk->base < chunk->span_bytes)
      access_counters_add(accesses.address, count);
    accesses.address += count * accesses.stride;
    accesses.count -= count;
  }
}

void count_range_slowly(const uintptr_t *frame, uintptr_t address, uint64_t bytes, unsigned kinds) {
  struct strided_accesses accesses = {address,
                                      (bytes + RANGE_WORD_BYTES - 1) / RANGE_WORD_BYTES,
                                      RANGE_WORD_BYTES,
                                      RANGE_WORD_BYTES,
                                      bytes,
                                      kinds};
  if (counting_modes & ABI_DETAIL)
    detail_add_range(frame, &accesses);
  else
    count_strided_accesses(accesses);
}
