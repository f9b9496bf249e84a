// Evaluates a formula's nodes for a region of work-items.
#pragma once

#include "gpu/formula/formula.h"
#include "gpu/formula/region.h"

// At each point, the node's value is some number from `form` to `form + slack`, modulo 2^bits.
struct value {
  struct affine form;
  uint64_t slack;
};

struct evaluation {
  const struct formula *formula;
  struct region region;
  uint16_t phis[GPU_MAX_PHIS];
  struct value turns[GPU_MAX_LOOPS];
  int64_t budget;
  unsigned depth;

  // A function below returns false if it has no one answer for the region. It sets these if it may
  // have one for the points where `split` is at most 0, and another for the rest.
  bool wants_split;
  struct affine split;
};

bool evaluate(struct evaluation *state, uint16_t node, struct value *value);

// The value as a number, with or without a sign, and no longer modulo anything.
bool evaluate_number(struct evaluation *state, uint16_t node, bool is_signed, struct value *value);

// A comparison's first operand less its second.
bool evaluate_difference(struct evaluation *state, uint16_t node, struct value *difference);

bool evaluate_condition(struct evaluation *state, uint16_t node, bool *holds);

bool is_at_most_zero(struct evaluation *state, const struct value *number, bool *holds);
