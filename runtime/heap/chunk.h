// A 64 MiB stretch of addresses whose accesses are counted, and the heap blocks in it.
#pragma once

#include "abi/host_counters.h"
#include "base/address_space.h"
#include "stats/context_stats.h"

#define CHUNK_BYTES (UINT64_C(1) << ABI_CHUNK_BITS)
#define CHUNK_COUNT (ADDRESS_LIMIT >> ABI_CHUNK_BITS)

enum header_flags {
  HEADER_LIVE = 1,
  HEADER_FRESH = 2, // Its pages were untouched when it was allocated; if free, they still are.
  HEADER_HAS_SUB_BLOCKS = 4, // A pool carves it up.
  HEADER_PENDING = 8,        // A signal handler allocated it, and it is not yet in the stats.
};

enum { STATS_INDEX_BITS = 64 - 16 - CPU_BITS };

// The state of one block. It is kept apart, so that a stray write cannot reach it.
struct block_header {
  uint32_t bytes;
  union {
    uint32_t born_ms;
    uint32_t next_free; // An index plus 1.
  };
  uint8_t leak_state, flags;
  uint64_t cpu : CPU_BITS,
      stats_index : STATS_INDEX_BITS; // The index stays after a free, to report a second.
};
_Static_assert(sizeof(struct block_header) == 16, "it is the heap's overhead for each block");

// One thread's counters for a chunk.
struct thread_counters {
  uintptr_t origin; // Where the counter of address 0 would be.
  unsigned granule_bits;
  struct thread_counters *next;
};

enum chunk_kind {
  CHUNK_CLASS,   // Blocks of one size class.
  CHUNK_HUGE,    // Part of one block.
  CHUNK_FOREIGN, // Not the heap's, but it has pool, managed or pinned blocks.
};

struct chunk {
  // The chunk that has the headers: itself, or the first chunk of a huge block. NULL if none has.
  _Atomic(struct chunk *) head;
  uintptr_t first;     // The address of slot 0.
  uint64_t slot_bytes; // A slot is the room for one block.
  uint64_t reciprocal; // 2^64 / slot_bytes, to divide by multiplying. 0 for a huge block.
  struct block_header *headers;
  // A detail build's fast path reads these and the four above without going to `head`, so each
  // chunk of a huge block has them.
  uint64_t plain_slots; // How many slots it may serve. None where there are tracked blocks.
  uint64_t high_bytes;  // What the header's 32 bits leave out of a huge block's size.
  struct heap *heap;
  _Atomic(struct thread_counters *) thread_counters;

  // The heap's lock guards these.
  uint32_t used, first_free, live, dirty, capacity;
  uint8_t class;
  bool is_available;
  struct chunk *next_available;
  struct block_header huge_header;

  enum chunk_kind kind;
  uint32_t generation; // How many forks led to the process that made it.
  uint8_t granule_bits;
  atomic_bool is_tracked; // It holds tracked blocks; see blocks/tracked_block.h.
  uintptr_t base;
  uint64_t span_bytes; // From `base`, what the counters cover.
  struct chunk *next;
};

extern _Atomic(struct chunk *) chunk_table[CHUNK_COUNT];
extern uint32_t chunk_generation;

ALWAYS_INLINE struct chunk *chunk_at(uintptr_t address) {
  return atomic_load_explicit(&chunk_table[(address >> ABI_CHUNK_BITS) % CHUNK_COUNT],
                              memory_order_acquire);
}

// NULL if accesses there are not counted.
ALWAYS_INLINE struct chunk *counted_chunk_at(uintptr_t address) {
  struct chunk *chunk = chunk_at(address);
  return chunk && chunk->generation == chunk_generation ? chunk : NULL;
}

// Puts a copy of `model` in the table in place of `expected`. NULL if that fails.
struct chunk *chunk_install(const struct chunk *model, struct chunk *expected);

// Those made since the last fork. The list only grows.
struct chunk *first_chunk(void);

// A block of the heap, live or not.
struct heap_block {
  struct chunk *chunk;
  struct block_header *header;
  uintptr_t address;
};

ALWAYS_INLINE struct heap_block chunk_block(struct chunk *chunk, uint64_t index) {
  return (struct heap_block){chunk, chunk->headers + index,
                             chunk->first + index * chunk->slot_bytes};
}

// Finds the slot that `address` is in. It takes no lock.
ALWAYS_INLINE bool heap_block_at(uintptr_t address, struct heap_block *block) {
  struct chunk *chunk = chunk_at(address);
  if (UNLIKELY(!chunk))
    return false;
  chunk = atomic_load_explicit(&chunk->head, memory_order_relaxed);
  if (UNLIKELY(!chunk))
    return false;
  uint64_t index = (__uint128_t)(address - chunk->first) * chunk->reciprocal >> 64;
  *block = chunk_block(chunk, index);
  return LIKELY(index < chunk->used && address >= chunk->first);
}

// Finds the live block that starts at `pointer`.
ALWAYS_INLINE bool find_block(const void *pointer, struct heap_block *block) {
  return in_heap_zones((uintptr_t)pointer) && heap_block_at((uintptr_t)pointer, block) &&
         block->address == (uintptr_t)pointer && block->header->flags & HEADER_LIVE;
}

ALWAYS_INLINE uint64_t heap_block_bytes(struct heap_block block) {
  return block.chunk->high_bytes + block.header->bytes;
}

enum { STATS_ALIGN = 64 };

ALWAYS_INLINE struct context_stats *stats_at_index(uint64_t index) {
  return index ? (struct context_stats *)(ZONE_INTERNAL + (index - 1) * STATS_ALIGN) : NULL;
}

// One load, where the compiler would take the bit-field from two.
ALWAYS_INLINE uint64_t header_stats_index(const struct block_header *header) {
  uint64_t word;
  __builtin_memcpy(&word, &header->leak_state, sizeof word);
  return word >> (64 - STATS_INDEX_BITS);
}

// NULL for a block that is in no profile.
ALWAYS_INLINE struct context_stats *header_stats(const struct block_header *header) {
  return stats_at_index(header_stats_index(header));
}

ALWAYS_INLINE uint64_t stats_index_of(const struct context_stats *stats) {
  return stats ? ((uintptr_t)stats - ZONE_INTERNAL) / STATS_ALIGN + 1 : 0;
}
