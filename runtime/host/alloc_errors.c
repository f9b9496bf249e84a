// Words the reports of failed allocations and bad frees.
#include "host/alloc_errors.h"

#include "base/reentrancy.h"
#include "checkpoint/memprof_text.h"
#include "heap/chunk.h"
#include "options/options.h"
#include "stats/faults.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void warn_of_size(uint64_t bytes) {
  char text[96];
  int length =
      snprintf(text, sizeof text, "==%d==WARNING: MemProfiler failed to allocate 0x%lx bytes\n",
               getpid(), bytes);
  write_fully(STDERR_FILENO, text, length);
}

void *allocation_failed(const struct call_site *site, int error, const char *summary,
                        uint64_t value) {
  bool is_too_big = !summary && value > options_largest_block();
  if (options.allocator_may_return_null) {
    if (is_too_big && options.as_memprof)
      warn_of_size(value);
    errno = error;
    return NULL;
  }
  char problem[128];
  if (summary) {
    snprintf(problem, sizeof problem, "invalid arguments to %s (0x%lx)", site->api, value);
  } else if (is_too_big) {
    summary = "allocation-size-too-big";
    snprintf(problem, sizeof problem,
             "requested allocation size 0x%lx exceeds maximum supported size of 0x%lx", value,
             options_largest_block());
  } else {
    summary = "out-of-memory";
    snprintf(problem, sizeof problem, "out of memory: allocator is trying to allocate 0x%lx bytes",
             value);
  }
  text_die_of_allocation(site, problem, summary);
}

void die_of_bad_free(const struct call_site *site, uintptr_t address) {
  struct heap_block block = {chunk_at(address), NULL, address};
  if (block.chunk && block.chunk->kind == CHUNK_HUGE && block.chunk->first == address)
    block.header = block.chunk->headers;
  else if (!heap_block_at(address, &block) || block.address != address)
    block.header = NULL;
  struct context_stats *stats = block.header ? header_stats(block.header) : NULL;
  if (stats && site && !guard_is_held() && block.chunk->generation == chunk_generation) {
    struct stack stack;
    unwind(site, &stack);
    fault_record(stats->context,
                 (struct prof_fault){
                     .kind = PROF_DOUBLE_FREE, .count = 1, .block_bytes = heap_block_bytes(block)},
                 &stack, NULL);
  }
  const char *message =
      block.header ? "free(): double free detected\n" : "free(): invalid pointer\n";
  write_fully(STDERR_FILENO, message, strlen(message));
  abort();
}
