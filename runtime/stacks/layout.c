// Sizes a cache of layouts by its misses.
#include "stacks/layout.h"

#include "base/internal_alloc.h"

enum { MIN_ENTRIES = 16, MAX_ENTRIES = 4096, MISSES_PER_ENTRY = 8, GROWTH = 4 };

// The outputs of SplitMix64, made odd.
#define SHIFTED(x, bits) ((x) ^ (x) >> (bits))
#define FACTOR(i)                                                                                  \
  (SHIFTED(SHIFTED(SHIFTED(((i) + 1) * 0x9e3779b97f4a7c15, 30) * 0xbf58476d1ce4e5b9, 27) *         \
               0x94d049bb133111eb,                                                                 \
           31) |                                                                                   \
   1)
#define FACTORS_4(i) FACTOR(i), FACTOR((i) + 1), FACTOR((i) + 2), FACTOR((i) + 3)
#define FACTORS_16(i) FACTORS_4(i), FACTORS_4((i) + 4), FACTORS_4((i) + 8), FACTORS_4((i) + 12)
#define FACTORS_64(i)                                                                              \
  FACTORS_16(i), FACTORS_16((i) + 16), FACTORS_16((i) + 32), FACTORS_16((i) + 48)

const uint64_t stack_hash_factors[] = {FACTORS_64(0), FACTORS_64(64), FACTORS_64(128),
                                       FACTORS_64(192), FACTOR(256)};
_Static_assert(MAX_FRAMES == 256, "each frame has a factor");

static void grow(struct layout_cache *cache) {
  size_t count = cache->entries ? GROWTH * (cache->mask + 1) : MIN_ENTRIES;
  struct stack_layout *entries = internal_alloc(count * sizeof *entries);
  cache->misses = 0;
  if (!entries)
    return;
  layout_cache_clear(cache);
  cache->entries = entries;
  cache->mask = count - 1;
}

void layout_cache_clear(struct layout_cache *cache) {
  internal_free(cache->entries, (cache->mask + 1) * sizeof *cache->entries);
  *cache = (struct layout_cache){0};
}

void layout_cache_add(struct layout_cache *cache, const struct call_site *site,
                      const struct stack_layout *layout) {
  size_t count = cache->mask + 1;
  cache->misses++;
  if (!cache->entries || (count < MAX_ENTRIES && cache->misses > MISSES_PER_ENTRY * count))
    grow(cache);
  if (!cache->entries)
    return;
  struct stack_layout *set = layout_set(cache, site);
  // A layout that is known stays where it is: it only met a stack that is new.
  size_t way = 0;
  while (
      way < LAYOUT_WAYS && set[way].frame &&
      (set[way].frame != layout->frame || set[way].pc != layout->pc || set[way].id != layout->id))
    way++;
  if (way == LAYOUT_WAYS)
    way = (cache->misses * stack_hash_factors[0] >> 40) % LAYOUT_WAYS;
  set[way] = *layout;
}
