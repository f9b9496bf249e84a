// Hashes a stack without walking it.
//
// A walk must load each return address before it knows where the next one is. But a program calls
// malloc again and again from the same place and depth, and then the return addresses are mostly
// where they were the last time. A layout lists those places, so that all can be loaded at once.
//
// A layout is only a guess. It was right if its hash is that of a known stack which a walk once found
// in a layout with the same id: each return address fixes the size of the next frame, and so by
// induction a walk would have read the same words. Frames that are found through the frame pointer
// may vary in size, so for those the layout also checks that pointer.
#pragma once

#include "base/call_site.h"

enum { LAYOUT_WORDS = 96, LAYOUT_GROUP = 4, LAYOUT_ID_BITS = 29 };

// Places are in words from the frame of the call site.
struct stack_layout {
  const uintptr_t *frame; // NULL if there is no layout.
  uintptr_t pc;           // The first return address.
  const char *api;
  uint64_t base_hash; // Of those two, less what the padding below adds.
  uint32_t id;        // A hash of the places, in LAYOUT_ID_BITS; never 0.
  uint16_t highest_place;
  uint8_t return_count, pointer_count;
  // For the cache's user: the stack that the layout last stood for.
  uint64_t last_hash;
  void *last_found;
  // The places of the other return addresses, padded to whole groups with that of the first. Then
  // for each frame pointer its place, and the place that it points to.
  uint16_t places[LAYOUT_WORDS + LAYOUT_GROUP];
};
_Static_assert(sizeof(struct stack_layout) == 256, "it starts on a cache line");

// The layouts that one heap's threads have met lately. All zeros is an empty cache. The caller locks.
struct layout_cache {
  struct stack_layout *entries;
  uint32_t mask, misses;
};

// A stack's hash is a sum of products with these, so that no step waits for another.
extern HIDDEN const uint64_t stack_hash_factors[MAX_FRAMES + 1];

ALWAYS_INLINE uint64_t stack_hash_start(const char *api) {
  return (uintptr_t)api * stack_hash_factors[MAX_FRAMES];
}

// The part of this thread's own stack that is known to be readable.
struct readable_stack {
  uintptr_t low, high;
  bool is_whole;
};
extern THREAD_LOCAL struct readable_stack readable_stack;

enum { LAYOUT_WAYS = 2 };

// The first of the LAYOUT_WAYS entries that may be for this site. The cache must have entries.
ALWAYS_INLINE struct stack_layout *layout_set(const struct layout_cache *cache,
                                              const struct call_site *site) {
  uint32_t mixed =
      ((uintptr_t)site->frame + (site->frame[FRAME_RETURN_ADDRESS] << 7)) * 0x9e3779b1U;
  return &cache->entries[mixed >> 20 & cache->mask & -LAYOUT_WAYS];
}

// Returns the hash that the stack has if the layout is right, or 0 if it cannot be.
ALWAYS_INLINE uint64_t layout_hash(const struct stack_layout *layout,
                                   const struct call_site *site) {
  const uintptr_t *frame = site->frame;
  if (UNLIKELY(layout->frame != frame || layout->pc != frame[FRAME_RETURN_ADDRESS] ||
               layout->api != site->api || (uintptr_t)frame < readable_stack.low ||
               (uintptr_t)(frame + layout->highest_place) >= readable_stack.high))
    return 0;
  uint64_t hash = layout->base_hash, wrong_bits = 0;
#pragma clang loop vectorize(disable) unroll(disable)
  for (size_t group = 0; group < layout->return_count; group += LAYOUT_GROUP)
    for (size_t i = group; i < group + LAYOUT_GROUP; i++)
      hash += frame[layout->places[i]] * stack_hash_factors[1 + i];
  if (LIKELY(!layout->pointer_count))
    return hash | 1;
  const uint16_t *pair = layout->places + layout->return_count;
#pragma clang loop vectorize(disable) unroll(disable)
  for (size_t i = 0; i < layout->pointer_count; i++, pair += 2)
    wrong_bits |= frame[pair[0]] ^ (uintptr_t)(frame + pair[1]);
  return wrong_bits ? 0 : hash | 1;
}

// Call it when code was unloaded.
void layout_cache_clear(struct layout_cache *cache);

// Call it when no layout was right, with the one that a walk found.
void layout_cache_add(struct layout_cache *cache, const struct call_site *site,
                      const struct stack_layout *layout);
