// Gives each huge block its own mapping, in a run of whole chunks.
#include "heap/huge.h"

#include "heap/access_counters.h"
#include "options/options.h"

#include <errno.h>
#include <sys/mman.h>

// Mapped on both sides of a block, so that a slight underrun or overrun does not fault where it
// would not with libc.
enum { MARGIN_BYTES = 64 };

static struct chunk *chunk_for(uintptr_t base) {
  struct chunk model = {.kind = CHUNK_HUGE,
                        .base = base,
                        .span_bytes = CHUNK_BYTES,
                        .granule_bits = COARSEST_GRANULE_BITS};
  if (!chunk_at(base))
    chunk_install(&model, NULL);
  struct chunk *chunk = counted_chunk_at(base);
  return chunk && chunk->kind == CHUNK_HUGE ? chunk : NULL;
}

static void release(uintptr_t base, uintptr_t end) {
  for (; base < end; base += CHUNK_BYTES) {
    chunk_at(base)->used = 0;
    chunk_at(base)->plain_slots = 0;
    chunk_at(base)->head = NULL;
  }
}

// Gives `head` all the chunks from its own up to `end`, or none of them.
static bool claim(struct chunk *head, uintptr_t end) {
  for (uintptr_t base = head->base; base < end; base += CHUNK_BYTES) {
    struct chunk *chunk = chunk_for(base), *nobody = NULL;
    if (!chunk || !atomic_compare_exchange_strong(&chunk->head, &nobody, head)) {
      release(head->base, base);
      return false;
    }
  }
  return true;
}

static uintptr_t mapping_start(struct heap_block block) {
  return round_down(block.address - MARGIN_BYTES, PAGE_BYTES);
}

static uint64_t mapping_bytes(struct heap_block block) {
  return block.address + block.chunk->slot_bytes - mapping_start(block);
}

// If not, `*busy` gets the base of the first chunk that is in use.
static bool is_free(uintptr_t base, uintptr_t end, uintptr_t *busy) {
  for (*busy = base; *busy < end; *busy += CHUNK_BYTES)
    if (chunk_at(*busy) && (chunk_at(*busy)->head || !counted_chunk_at(*busy)))
      return false;
  return true;
}

bool huge_map(uint64_t bytes, uint64_t alignment, struct heap_block *block) {
  if (bytes > min_u64(ZONE_END - ZONE_HUGE, options_largest_block()) ||
      alignment > ZONE_END - ZONE_HUGE)
    return false;
  for (uintptr_t base = ZONE_HUGE, busy;; base = busy + CHUNK_BYTES) {
    uintptr_t address = round_up(base + MARGIN_BYTES, max_u64(alignment, MARGIN_BYTES));
    uintptr_t start = round_down(address - MARGIN_BYTES, PAGE_BYTES);
    uintptr_t end = round_up(address + bytes + MARGIN_BYTES, PAGE_BYTES);
    if (end > ZONE_END)
      return false;
    if (!is_free(round_down(start, CHUNK_BYTES), end, &busy))
      continue;
    // The mapping comes first, so that an absurd size makes no chunks.
    enum map_result result = zone_map(start, end - start, 0);
    if (result == MAP_NO_MEMORY)
      return false;
    busy = round_down(start, CHUNK_BYTES);
    if (result == MAP_TAKEN)
      continue;
    struct chunk *head = chunk_for(busy);
    if (!head || !claim(head, end)) {
      zone_unmap(start, end - start);
      if (!head)
        return false;
      continue;
    }
    for (uintptr_t at = head->base; at < end; at += CHUNK_BYTES) {
      struct chunk *chunk = chunk_at(at);
      chunk->first = address;
      chunk->headers = &head->huge_header;
      chunk->high_bytes = bytes - (uint32_t)bytes;
      chunk->plain_slots = !chunk->is_tracked;
    }
    head->slot_bytes = end - address;
    head->huge_header = (struct block_header){.flags = HEADER_FRESH};
    head->used = 1;
    *block = (struct heap_block){head, head->headers, address};
    return true;
  }
}

bool huge_move(struct heap_block from, struct heap_block to) {
  if (from.address - mapping_start(from) != to.address - mapping_start(to))
    return false;
  int saved_errno = errno;
  size_t bytes = min_u64(mapping_bytes(from), mapping_bytes(to));
  bool done = mremap((void *)mapping_start(from), bytes, mapping_bytes(to),
                     MREMAP_MAYMOVE | MREMAP_FIXED, mapping_start(to)) != MAP_FAILED;
  if (!done) // It may have unmapped the target before it failed.
    zone_map(mapping_start(to), mapping_bytes(to), 0);
  errno = saved_errno;
  return done;
}

void huge_unmap(struct heap_block block) {
  zone_unmap(mapping_start(block), mapping_bytes(block));
  release(block.chunk->base, block.address + block.chunk->slot_bytes);
}
