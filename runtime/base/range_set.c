// A treap whose priorities are hashes of the addresses. libc's tsearch would call malloc.
#include "base/range_set.h"

#include "base/hash.h"

static uint64_t priority(const struct range_node *range) {
  return hash_step(hash_step(0, range->start), 1);
}

static struct range_node **toward(struct range_node *node, uintptr_t address) {
  return address < node->start ? &node->left : &node->right;
}

// The new node takes the place of a subtree, which is split into its two children.
void range_set_insert(struct range_node **set, struct range_node *range) {
  while (*set && priority(*set) > priority(range))
    set = toward(*set, range->start);
  struct range_node *rest = *set, **lower = &range->left, **higher = &range->right;
  *set = range;
  while (rest) {
    if (rest->start < range->start) {
      *lower = rest;
      lower = &rest->right;
      rest = rest->right;
    } else {
      *higher = rest;
      higher = &rest->left;
      rest = rest->left;
    }
  }
  *lower = NULL;
  *higher = NULL;
}

// The node's two children are merged into its place.
void range_set_remove(struct range_node **set, struct range_node *range) {
  while (*set != range)
    set = toward(*set, range->start);
  struct range_node *lower = range->left, *higher = range->right;
  while (lower && higher) {
    if (priority(lower) > priority(higher)) {
      *set = lower;
      set = &lower->right;
      lower = lower->right;
    } else {
      *set = higher;
      set = &higher->left;
      higher = higher->left;
    }
  }
  *set = lower ? lower : higher;
}

struct range_node *range_set_find(struct range_node *set, uintptr_t start, uintptr_t end) {
  while (set && (end <= set->start || start >= set->end))
    set = end <= set->start ? set->left : set->right;
  return set;
}
