// What instrumented code calls before it hands memory to a function that counts nothing.
#include "host/escapes.h"

#include "base/reentrancy.h"
#include "blocks/tracked_block.h"
#include "heap/instrumented_modules.h"

EXPORT void __gpu_memprof_escape(uintptr_t address) {
  const struct chunk *chunk = counted_chunk_at(address);
  if (!chunk)
    return;
  struct heap_block block;
  if (in_heap_zones(address) && heap_block_at(address, &block) && block.header->flags & HEADER_LIVE)
    note_escape(block);
  if (UNLIKELY(chunk->is_tracked) && !guard_is_held()) {
    struct block *tracked = block_find(address);
    block_flag(tracked, PROF_ESCAPED);
    block_release(tracked);
  }
}

// The function follows pointers that it finds in memory.
EXPORT void __gpu_memprof_escape_all(void) {
  instrumented_modules_note_uncounted_code();
}

// With the result of dlsym, which the program may give any block.
EXPORT void __gpu_memprof_looked_up(uintptr_t address) {
  if (address && !is_in_instrumented_module(address))
    instrumented_modules_note_uncounted_code();
}
