// The table of chunks. Nothing here takes a lock.
#include "heap/chunk.h"

#include "base/atomic_list.h"
#include "base/fork.h"

_Atomic(struct chunk *) chunk_table[CHUNK_COUNT];
uint32_t chunk_generation;

static _Atomic(struct chunk *) chunks;

struct chunk *chunk_install(const struct chunk *model, struct chunk *expected) {
  struct chunk *chunk = internal_alloc(sizeof *chunk);
  if (!chunk)
    return NULL;
  *chunk = *model;
  chunk->generation = chunk_generation;
  if (chunk->kind == CHUNK_CLASS)
    chunk->head = chunk;
  if (!atomic_compare_exchange_strong(&chunk_table[chunk->base >> ABI_CHUNK_BITS], &expected,
                                      chunk)) {
    internal_free(chunk, sizeof *chunk);
    return NULL;
  }
  ATOMIC_LIST_PUSH(&chunks, chunk, next);
  return chunk;
}

struct chunk *first_chunk(void) {
  return chunks;
}

// A child keeps its parent's chunks in the table, for the sake of their blocks, but counts none.
static void start_generation(void) {
  chunk_generation++;
  chunks = NULL;
}
RUN_IN_CHILD(start_generation);
