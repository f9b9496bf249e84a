// The steps that change a keyed set.
#include "stats/keyed_set.h"

#include "base/internal_alloc.h"

enum { SMALL_ENTRIES = 8191 };

static void insert(struct keyed_set *set, const uint64_t *object) {
  uint64_t *entry = keyed_set_probe(set, *object);
  set->count += !*entry;
  *entry = (uintptr_t)object | keyed_set_tag(*object);
}

static bool grow(struct keyed_set *set) {
  enum { PREFETCHED = 16 };
  size_t capacity = set->entries ? 2 * (set->mask + 1) : 64;
  struct keyed_set grown = {internal_alloc(capacity * sizeof *grown.entries), 0, capacity - 1};
  if (!grown.entries)
    return false;
  internal_note_dense(grown.entries, capacity * sizeof *grown.entries);
  for (size_t i = 0; set->entries && i <= set->mask; i++) {
    __builtin_prefetch((void *)(set->entries[(i + PREFETCHED) & set->mask] % ADDRESS_LIMIT));
    if (set->entries[i])
      insert(&grown, (const uint64_t *)(set->entries[i] % ADDRESS_LIMIT));
  }
  keyed_set_release(set);
  *set = grown;
  return true;
}

bool keyed_set_add(struct keyed_set *set, const uint64_t *object) {
  // Room in a small set costs little, and spares the searches that a CPU fails to predict.
  size_t most = set->mask < SMALL_ENTRIES ? set->mask / 8 : set->mask / 4 * 3;
  if (set->count >= most && !grow(set))
    return false;
  insert(set, object);
  return true;
}

void keyed_set_release(struct keyed_set *set) {
  internal_free(set->entries, (set->mask + 1) * sizeof *set->entries);
  *set = (struct keyed_set){0};
}
