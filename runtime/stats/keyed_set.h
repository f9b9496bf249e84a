// A set of objects that each start with a 64-bit hash as their key. An entry takes one word, half of
// what a hash_table's does, which counts where there is one for each call stack. All zeros is an
// empty set. The caller locks.
#pragma once

#include "base/compiler.h"

struct keyed_set {
  // An object's address, and above it some bits of its key, so that a search seldom has to read an
  // object that it does not want.
  uint64_t *entries;
  size_t count, mask;
};

ALWAYS_INLINE uint64_t keyed_set_tag(uint64_t key) {
  return key >> ADDRESS_BITS << ADDRESS_BITS;
}

// The entry with `key`, or the empty one where it would go. The set must have entries.
ALWAYS_INLINE uint64_t *keyed_set_probe(const struct keyed_set *set, uint64_t key) {
  for (size_t at = key >> 16;; at++) { // The low bits of a sum of products vary the least.
    uint64_t *entry = &set->entries[at & set->mask];
    if (UNLIKELY(!*entry))
      return entry;
    uint64_t address = *entry ^ keyed_set_tag(key);
    if (LIKELY(address < ADDRESS_LIMIT) && LIKELY(*(const uint64_t *)address == key))
      return entry;
  }
}

ALWAYS_INLINE void *keyed_set_get(const struct keyed_set *set, uint64_t key) {
  return LIKELY(set->entries) ? (void *)(*keyed_set_probe(set, key) % ADDRESS_LIMIT) : NULL;
}

// Returns false when there is no memory. An object whose key has changed may be added again.
bool keyed_set_add(struct keyed_set *set, const uint64_t *object);
void keyed_set_release(struct keyed_set *set);
