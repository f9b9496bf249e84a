// Counts blocks on a GPU, in the rows of abi/kernel_plan.h. No lane waits for another here.
#pragma once

#include "table.h"

INLINE GLOBAL uint64_t *first_row(SLOT slot) {
  return (GLOBAL uint64_t *)(slot + 1);
}

// A word of the first row that all lanes share, so the code generator makes their atomics one.
GLOBAL uint64_t *ENTRY(word_of_group)(SLOT slot, uint32_t row_words) {
  enum { WORDS_IN_CACHE_LINE = 8 };
  return first_row(slot) + (this_group() * WORDS_IN_CACHE_LINE & (row_words - 1));
}

// For amounts that differ between lanes. Neighbouring lanes get neighbouring words.
GLOBAL uint64_t *ENTRY(word_of_item)(SLOT slot, uint32_t row_words) {
  return first_row(slot) + (this_item() & (row_words - 1));
}

void ENTRY(add_to_word)(GLOBAL uint64_t *words, uint32_t index, uint64_t amount) {
  atomic_add(&words[index], amount);
}

void ENTRY(set_word)(GLOBAL uint64_t *words, uint32_t index, uint64_t address) {
  words[index] = address;
}
