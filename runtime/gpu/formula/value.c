// Evaluates a formula's nodes for a region of work-items.
#include "gpu/formula/value.h"

// A value that wraps around more often than this is not worth a region for each time.
enum { MOST_WRAPS = 4, MOST_DEPTH = 128 };

static struct value constant(__int128 number) {
  return (struct value){.form = {.constant = number}};
}

static struct value between(__int128 least, __int128 most) {
  return (struct value){{.constant = least}, most > least ? (uint64_t)(most - least) : 0};
}

static bool is_constant(const struct value *value) {
  return !value->slack && affine_is_constant(&value->form);
}

static __int128 least_of(const struct evaluation *state, const struct value *number) {
  return region_min(&state->region, &number->form);
}

static __int128 most_of(const struct evaluation *state, const struct value *number) {
  return region_max(&state->region, &number->form) + number->slack;
}

static int64_t wrap(__int128 number, unsigned bits) {
  return (int64_t)((uint64_t)number << (64 - bits)) >> (64 - bits);
}

// sum + more * times, modulo 2^bits.
static bool add_times(struct value *sum, const struct value *more, int64_t times, unsigned bits) {
  __int128 spread = (__int128)more->slack * times;
  uint64_t start = (uint64_t)more->form.constant * (uint64_t)times;
  sum->form.constant = wrap(sum->form.constant + start + (spread < 0 ? spread : 0), bits);
  for (int v = 0; v < VARIABLES; v++) {
    sum->form.factors[v] =
        wrap(sum->form.factors[v] + (__int128)more->form.factors[v] * times, bits);
    if (sum->form.factors[v] == INT64_MIN)
      return false;
  }
  __int128 slack = sum->slack + (spread < 0 ? -spread : spread);
  sum->slack = slack > UINT64_MAX ? UINT64_MAX : (uint64_t)slack;
  return true;
}

bool is_at_most_zero(struct evaluation *state, const struct value *number, bool *holds) {
  *holds = most_of(state, number) <= 0;
  if (*holds || least_of(state, number) > 0)
    return true;
  state->wants_split = !number->slack;
  state->split = number->form;
  for (int v = 0; v < VARIABLES; v++)
    if (state->region.extents[v] == 1)
      state->split.factors[v] = 0;
  return false;
}

static bool make_number(struct evaluation *state, struct value *value, unsigned bits,
                        bool is_signed) {
  __int128 modulus = (__int128)1 << bits, lowest = is_signed ? -modulus / 2 : 0;
  // Shifts divide and round down.
  value->form.constant -= ((least_of(state, value) - lowest) >> bits) * modulus;
  __int128 wraps = (most_of(state, value) - lowest) >> bits;
  if (wraps <= 0)
    return true;
  if (value->slack || wraps > MOST_WRAPS) {
    *value = between(lowest, lowest + modulus - 1);
    return true;
  }
  struct value excess = *value;
  excess.form.constant -= lowest + modulus - 1;
  bool fits;
  return is_at_most_zero(state, &excess, &fits) && fits;
}

bool evaluate_number(struct evaluation *state, uint16_t node, bool is_signed, struct value *value) {
  return evaluate(state, node, value) &&
         make_number(state, value, state->formula->nodes[node].bits, is_signed);
}

bool evaluate_difference(struct evaluation *state, uint16_t index, struct value *difference) {
  const struct gpu_node *node = &state->formula->nodes[index];
  unsigned bits = state->formula->nodes[node->a].bits;
  struct value second;
  if (node->operation == GPU_EQUAL)
    return evaluate(state, node->a, difference) && evaluate(state, node->b, &second) &&
           add_times(difference, &second, -1, bits) && make_number(state, difference, bits, true);
  bool is_signed = node->operation == GPU_LESS_SIGNED;
  if (!evaluate_number(state, node->a, is_signed, difference) ||
      !evaluate_number(state, node->b, is_signed, &second))
    return false;
  difference->form.constant -= second.slack;
  return affine_add(&difference->form, &second.form, -1) &&
         !__builtin_add_overflow(difference->slack, second.slack, &difference->slack);
}

static bool compare(struct evaluation *state, uint16_t node, bool *holds) {
  struct value difference;
  if (!evaluate_difference(state, node, &difference))
    return false;
  struct value one_more = difference;
  one_more.form.constant++;
  bool is_less;
  if (!is_at_most_zero(state, &one_more, &is_less))
    return false;
  bool asks_for_less = state->formula->nodes[node].operation != GPU_EQUAL;
  *holds = is_less && asks_for_less;
  return is_less || asks_for_less || is_at_most_zero(state, &difference, holds);
}

bool evaluate_condition(struct evaluation *state, uint16_t node, bool *holds) {
  struct value value;
  if (!evaluate_number(state, node, false, &value) || !is_constant(&value))
    return false;
  *holds = value.form.constant != 0;
  return true;
}

// Rounds down.
static struct value quotient(const struct evaluation *state, struct value number,
                             __int128 divisor) {
  bool is_exact = !number.slack;
  for (int v = 0; v < VARIABLES; v++)
    is_exact &= number.form.factors[v] % divisor == 0;
  if (!is_exact)
    return between(floor_divide(least_of(state, &number), divisor),
                   floor_divide(most_of(state, &number), divisor));
  for (int v = 0; v < VARIABLES; v++)
    number.form.factors[v] = (int64_t)(number.form.factors[v] / divisor);
  number.form.constant = floor_divide(number.form.constant, divisor);
  return number;
}

static bool divide(struct evaluation *state, const struct gpu_node *node, struct value *value) {
  bool is_signed = node->operation == GPU_DIVIDE_SIGNED || node->operation == GPU_REMAINDER_SIGNED;
  bool wants_quotient =
      node->operation == GPU_DIVIDE_SIGNED || node->operation == GPU_DIVIDE_UNSIGNED;
  struct value second;
  if (!evaluate_number(state, node->a, is_signed, value) ||
      !evaluate_number(state, node->b, is_signed, &second) || !is_constant(&second))
    return false;
  __int128 divisor = second.form.constant;
  if (is_constant(value) && divisor) {
    __int128 number = value->form.constant;
    *value = constant(wants_quotient ? number / divisor : number % divisor);
    return true;
  }
  if (divisor <= 0 || least_of(state, value) < 0)
    return false;
  struct value whole = quotient(state, *value, divisor);
  if (wants_quotient)
    *value = whole;
  else if (whole.slack)
    *value = between(0, divisor - 1);
  else
    return add_times(value, &whole, wrap(-divisor, 64), node->bits);
  return true;
}

static bool shift(struct evaluation *state, const struct gpu_node *node, struct value *value) {
  struct value first, places;
  if (!evaluate_number(state, node->b, false, &places) || !is_constant(&places) ||
      places.form.constant >= node->bits)
    return false;
  __int128 power = (__int128)1 << places.form.constant;
  *value = constant(0);
  if (node->operation == GPU_SHIFT_LEFT)
    return evaluate(state, node->a, &first) &&
           add_times(value, &first, wrap(power, 64), node->bits);
  if (!evaluate_number(state, node->a, node->operation == GPU_SHIFT_RIGHT_SIGNED, &first))
    return false;
  *value = quotient(state, first, power);
  return true;
}

static bool keep_bits(struct evaluation *state, struct value *value, int64_t mask, unsigned bits) {
  uint64_t kept = (uint64_t)mask & UINT64_MAX >> (64 - bits);
  if (kept && !(kept & (kept + 1))) {
    struct value whole = *value;
    *value = constant(0);
    unsigned low_bits = __builtin_popcountll(kept);
    return add_times(value, &whole, 1, low_bits) && make_number(state, value, low_bits, false);
  }
  if (!make_number(state, value, bits, false))
    return false;
  __int128 most = most_of(state, value);
  *value = between(0, most < kept ? most : kept);
  return true;
}

// A product or a bitwise operation, of which at least one operand must be the same everywhere.
static bool combine(struct evaluation *state, const struct gpu_node *node, struct value *value) {
  struct value first, second;
  if (!evaluate(state, node->a, &first) || !evaluate(state, node->b, &second))
    return false;
  const struct value *fixed = is_constant(&second) ? &second : &first;
  const struct value *other = fixed == &second ? &first : &second;
  if (!is_constant(fixed))
    return false;
  int64_t number = wrap(fixed->form.constant, node->bits);
  *value = constant(0);
  if (node->operation == GPU_MULTIPLY)
    return add_times(value, other, number, node->bits);
  if (is_constant(other)) {
    int64_t a = wrap(other->form.constant, node->bits);
    *value = constant(node->operation == GPU_AND  ? a & number
                      : node->operation == GPU_OR ? a | number
                                                  : a ^ number);
    return true;
  }
  if (node->operation == GPU_AND) {
    *value = *other;
    return keep_bits(state, value, number, node->bits);
  }
  *value = constant(-1);
  return node->operation == GPU_XOR && number == -1 && add_times(value, other, -1, node->bits);
}

// The turn before the first must give the first turn's value too, or the result is not affine.
static bool from_turn_before(struct evaluation *state, const struct gpu_node *node,
                             struct value *value) {
  struct value *turn = &state->turns[node->a], first;
  if (is_constant(turn) && !turn->form.constant)
    return evaluate(state, node->b, value);
  bool may_be_first = least_of(state, turn) <= 0;
  turn->form.constant--;
  bool is_known = !turn->slack && evaluate(state, node->c, value);
  turn->form.constant++;
  if (!is_known || !may_be_first)
    return is_known;
  if (turn->form.constant || !evaluate(state, node->b, &first) ||
      !add_times(&first, value, -1, node->bits))
    return false;
  for (int v = FIRST_TURN_VARIABLE; v < VARIABLES; v++)
    first.form.factors[v] = turn->form.factors[v] ? 0 : first.form.factors[v];
  return is_constant(&first) && !first.form.constant;
}

static struct value id(const struct evaluation *state, int variable) {
  struct value value = constant(0);
  value.form.factors[variable] = state->region.extents[variable] > 1;
  return value;
}

static bool evaluate_leaf(const struct evaluation *state, uint16_t index, struct value *value) {
  const struct formula *formula = state->formula;
  const struct gpu_node *node = &formula->nodes[index];
  switch (node->operation) {
  case GPU_CONSTANT:
    *value = constant(node->constant);
    return true;
  case GPU_ARGUMENT:
    *value = constant(wrap(formula->arguments[index], node->bits));
    return true;
  case GPU_ITEM_ID:
    *value = id(state, FIRST_ITEM_VARIABLE + node->a);
    return true;
  case GPU_GROUP_ID:
    *value = id(state, FIRST_GROUP_VARIABLE + node->a);
    return true;
  case GPU_GROUP_SIZE:
    *value = constant(formula->group_size[node->a]);
    return true;
  case GPU_GROUP_COUNT:
    *value = constant(formula->group_count[node->a]);
    return true;
  case GPU_TURN:
    *value = state->turns[node->a];
    return true;
  default:
    return false;
  }
}

static bool evaluate_operation(struct evaluation *state, uint16_t index, struct value *value) {
  const struct gpu_node *node = &state->formula->nodes[index];
  struct value second;
  bool holds = false;
  switch (node->operation) {
  case GPU_PHI:
    return evaluate(state, state->phis[node->a], value);
  case GPU_FROM_TURN:
    return from_turn_before(state, node, value);
  case GPU_SELECT:
    return evaluate_condition(state, node->a, &holds) &&
           evaluate(state, holds ? node->b : node->c, value);
  case GPU_TRUNCATE:
    *value = constant(0);
    return evaluate(state, node->a, &second) && add_times(value, &second, 1, node->bits);
  case GPU_ZERO_EXTEND:
  case GPU_SIGN_EXTEND:
    return evaluate_number(state, node->a, node->operation == GPU_SIGN_EXTEND, value);
  case GPU_EQUAL:
  case GPU_LESS_SIGNED:
  case GPU_LESS_UNSIGNED:
    if (!compare(state, index, &holds))
      return false;
    *value = constant(holds);
    return true;
  case GPU_ADD:
  case GPU_SUBTRACT:
    return evaluate(state, node->a, value) && evaluate(state, node->b, &second) &&
           add_times(value, &second, node->operation == GPU_ADD ? 1 : -1, node->bits);
  case GPU_SHIFT_LEFT:
  case GPU_SHIFT_RIGHT_SIGNED:
  case GPU_SHIFT_RIGHT_UNSIGNED:
    return shift(state, node, value);
  case GPU_DIVIDE_SIGNED:
  case GPU_DIVIDE_UNSIGNED:
  case GPU_REMAINDER_SIGNED:
  case GPU_REMAINDER_UNSIGNED:
    return divide(state, node, value);
  case GPU_MULTIPLY:
  case GPU_AND:
  case GPU_OR:
  case GPU_XOR:
    return combine(state, node, value);
  default:
    return evaluate_leaf(state, index, value);
  }
}

bool evaluate(struct evaluation *state, uint16_t node, struct value *value) {
  state->budget--;
  if (state->budget < 0 || state->depth == MOST_DEPTH)
    return false;
  state->depth++;
  bool is_known = evaluate_operation(state, node, value);
  state->depth--;
  return is_known;
}
