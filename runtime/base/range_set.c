// A treap whose priorities are hashes of the addresses. libc's tsearch would call malloc.
#include "base/range_set.h"

static uint64_t priority(const struct range *range) {
  return hash_step(hash_step(0, range->start), 1);
}

static struct range **toward(struct range *node, uintptr_t address) {
  return address < node->start ? &node->left : &node->right;
}

void ranges_insert(struct range **set, struct range *range) {
  while (*set && priority(*set) > priority(range))
    set = toward(*set, range->start);
  struct range *rest = *set, **lower = &range->left, **higher = &range->right;
  *set = range;
  while (rest) {
    if (rest->start < range->start) {
      *lower = rest;
      rest = *(lower = &rest->right);
    } else {
      *higher = rest;
      rest = *(higher = &rest->left);
    }
  }
  *lower = *higher = NULL;
}

void ranges_remove(struct range **set, struct range *range) {
  while (*set != range)
    set = toward(*set, range->start);
  struct range *lower = range->left, *higher = range->right;
  while (lower && higher) {
    if (priority(lower) > priority(higher)) {
      *set = lower;
      lower = *(set = &lower->right);
    } else {
      *set = higher;
      higher = *(set = &higher->left);
    }
  }
  *set = lower ? lower : higher;
}

struct range *ranges_find(struct range *set, uintptr_t start, uintptr_t end) {
  while (set && (end <= set->start || start >= set->end))
    set = end <= set->start ? set->left : set->right;
  return set;
}
