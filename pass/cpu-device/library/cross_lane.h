// The operations in which lanes see each other's values: votes, shuffles and reductions.
#pragma once

#include "primitives.h"

enum { ROW_LANES = 16, NO_LANE = -1 };

// The active lanes in turn. All lanes take each turn together.
#define EACH_ACTIVE_LANE(lane)                                                                     \
  _Pragma("nounroll") for (uint64_t rest = active_lanes(), lane = __builtin_ctzll(rest); rest;     \
                           rest &= rest - 1, lane = __builtin_ctzg(rest, 0))

BUILTIN(uint64_t, ballot)(bool condition) {
  return ballot(condition);
}

BUILTIN(bool, inverse_ballot)(uint64_t lanes) {
  return lanes >> this_lane() & 1;
}

BUILTIN(int, wfany_i32)(int condition) {
  return ballot(condition) != 0;
}

BUILTIN(int, wfall_i32)(int condition) {
  return ballot(!condition) == 0;
}

static uint64_t lanes_below(void) {
  return (1ull << this_lane()) - 1;
}

BUILTIN(uint32_t, activelane_u32)(void) {
  return __builtin_popcountll(active_lanes() & lanes_below());
}

// With a full mask, these two are the usual way to the lane's number.
BUILTIN(uint32_t, mbcnt_lo)(uint32_t mask, uint32_t sum) {
  if (mask == UINT32_MAX)
    return sum + __builtin_elementwise_min(this_lane(), 32u);
  return sum + __builtin_popcount(mask & lanes_below());
}

BUILTIN(uint32_t, mbcnt_hi)(uint32_t mask, uint32_t sum) {
  if (mask == UINT32_MAX)
    return sum + __builtin_elementwise_sub_sat(this_lane(), 32u);
  return sum + __builtin_popcount(mask & lanes_below() >> 32);
}

static uint32_t wrapped(uint32_t lane) {
  return lane & (wave_size() - 1);
}

BUILTIN(uint32_t, readfirstlane)(uint32_t value) {
  return shuffle(value, __builtin_ctzll(active_lanes()));
}

BUILTIN(uint32_t, readlane)(uint32_t value, uint32_t lane) {
  return shuffle(value, wrapped(__cpu_library_readfirstlane(lane)));
}

BUILTIN(uint32_t, writelane)(uint32_t value, uint32_t lane, uint32_t old) {
  return this_lane() == wrapped(lane) ? value : old;
}

static uint32_t value_of(uint32_t value, int lane, uint32_t if_inactive) {
  uint32_t theirs = shuffle(value, wrapped(lane));
  bool is_active = active_lanes() >> wrapped(lane) & 1;
  return lane != NO_LANE && is_active ? theirs : if_inactive;
}

BUILTIN(uint32_t, ds_bpermute)(uint32_t byte_address, uint32_t value) {
  return value_of(value, wrapped(byte_address / 4), 0);
}

// Of several lanes that send to one, the highest wins.
BUILTIN(uint32_t, ds_permute)(uint32_t byte_address, uint32_t value) {
  uint32_t target = wrapped(byte_address / 4), received = 0;
  EACH_ACTIVE_LANE(sender) {
    uint32_t sent = shuffle(value, sender);
    received = shuffle(target, sender) == this_lane() ? sent : received;
  }
  return received;
}

static int within_quad(int lane, uint32_t selectors) {
  return (lane & ~3) | (selectors >> 2 * (lane & 3) & 3);
}

// A call that is left after inlining stops the build with its name.
_Noreturn void swizzle_that_rotates(void) __asm("ds_swizzle in its rotate or FFT mode");
_Noreturn void unknown_dpp_control(void) __asm("DPP with an unknown control");

BUILTIN(uint32_t, ds_swizzle)(uint32_t value, uint32_t pattern) {
  enum { QUAD_MODE = 0x8000, ROTATE_MODE = 0xc000 };
  if (pattern >= ROTATE_MODE)
    swizzle_that_rotates();
  int lane = this_lane();
  int in_half = ((lane & pattern) | pattern >> 5) ^ pattern >> 10;
  int source = pattern & QUAD_MODE ? within_quad(lane, pattern) : (lane & 32) | (in_half & 31);
  return value_of(value, source, 0);
}

static int dpp_source_in_wave(int lane, uint32_t control) {
  int last = wave_size() - 1, row = lane & -ROW_LANES;
  switch (control) {
  case 0x130: // wave_shl
    return lane < last ? lane + 1 : NO_LANE;
  case 0x134: // wave_rol
    return (lane + 1) & last;
  case 0x138: // wave_shr
    return lane ? lane - 1 : NO_LANE;
  case 0x13c: // wave_ror
    return (lane - 1) & last;
  case 0x140: // row_mirror
    return lane ^ 15;
  case 0x141: // row_half_mirror
    return lane ^ 7;
  case 0x142: // row_bcast:15
    return row ? row - 1 : NO_LANE;
  case 0x143: // row_bcast:31
    return lane > 31 ? 31 : NO_LANE;
  default:
    unknown_dpp_control();
  }
}

static int dpp_source(int lane, uint32_t control) {
  int row = lane & -ROW_LANES, column = lane - row, amount = control % ROW_LANES;
  if (control <= 0xff)
    return within_quad(lane, control);
  switch (control - amount) {
  case 0x100: // row_shl
    return column + amount < ROW_LANES ? lane + amount : NO_LANE;
  case 0x110: // row_shr
    return column >= amount ? lane - amount : NO_LANE;
  case 0x120: // row_ror
    return row + ((column - amount) & 15);
  case 0x150: // row_share
    return row + amount;
  case 0x160: // row_xmask
    return lane ^ amount;
  default:
    return dpp_source_in_wave(lane, control);
  }
}

BUILTIN(uint32_t, update_dpp)(uint32_t old, uint32_t value, uint32_t control, uint32_t rows,
                              uint32_t banks, bool zero_if_no_source) {
  int lane = this_lane();
  uint32_t moved = value_of(value, dpp_source(lane, control), zero_if_no_source ? 0 : old);
  bool is_enabled = (rows >> lane / ROW_LANES) & (banks >> lane % ROW_LANES / 4) & 1;
  return is_enabled ? moved : old;
}

BUILTIN(uint32_t, mov_dpp)(uint32_t value, uint32_t control, uint32_t rows, uint32_t banks,
                           bool zero_if_no_source) {
  return __cpu_library_update_dpp(0, value, control, rows, banks, zero_if_no_source);
}

// Each lane's four bits of high:low name a lane of its own row, or of the other row in its pair.
#define PERMUTE_ROW(name, row_flip)                                                                \
  BUILTIN(uint32_t, name)(uint32_t old, uint32_t value, uint32_t low, uint32_t high,               \
                          bool reads_inactive, bool zero_if_inactive) {                            \
    int lane = this_lane();                                                                        \
    uint64_t selectors = (uint64_t)high << 32 | low;                                               \
    int source = ((lane & -ROW_LANES) ^ row_flip) | (selectors >> 4 * (lane % ROW_LANES) & 15);    \
    return reads_inactive ? shuffle(value, source)                                                 \
                          : value_of(value, source, zero_if_inactive ? 0 : old);                   \
  }
PERMUTE_ROW(permlane16, 0)
PERMUTE_ROW(permlanex16, ROW_LANES)

static uint64_t shuffle_64(uint64_t value, uint32_t lane) {
  return (uint64_t)shuffle(value >> 32, lane) << 32 | shuffle(value, lane);
}

// `combine` is an expression of `total` and `next`. Lanes are taken in order.
#define REDUCTION(name, Type, Bits, combine)                                                       \
  BUILTIN(Type, wfred_##name)(Type value) {                                                        \
    Bits bits = __builtin_bit_cast(Bits, value);                                                   \
    uint32_t first = __builtin_ctzll(active_lanes());                                              \
    Type total = 0;                                                                                \
    EACH_ACTIVE_LANE(lane) {                                                                       \
      Type next = __builtin_bit_cast(Type, (Bits)shuffle_64(bits, lane));                          \
      total = lane == first ? next : (Type)(combine);                                              \
    }                                                                                              \
    return total;                                                                                  \
  }
#define ORDER_REDUCTIONS(suffix, Type, Bits)                                                       \
  REDUCTION(min_##suffix, Type, Bits, next < total || total != total ? next : total)               \
  REDUCTION(max_##suffix, Type, Bits, next > total || total != total ? next : total)
#define REAL_REDUCTIONS(suffix, Type, Bits)                                                        \
  REDUCTION(add_##suffix, Type, Bits, total + next)                                                \
  ORDER_REDUCTIONS(suffix, Type, Bits)
#define INTEGER_REDUCTIONS(suffix, Type, Bits)                                                     \
  REDUCTION(add_##suffix, Type, Bits, (Bits)total + next)                                          \
  REDUCTION(and_##suffix, Type, Bits, total &next)                                                 \
  REDUCTION(or_##suffix, Type, Bits, total | next)                                                 \
  REDUCTION(xor_##suffix, Type, Bits, total ^ next)                                                \
  ORDER_REDUCTIONS(suffix, Type, Bits)
// NOLINTBEGIN(misc-redundant-expression): only a NaN differs from itself.
REAL_REDUCTIONS(f16, _Float16, uint16_t)
REAL_REDUCTIONS(f32, float, uint32_t)
REAL_REDUCTIONS(f64, double, uint64_t)
INTEGER_REDUCTIONS(i32, int32_t, uint32_t)
INTEGER_REDUCTIONS(u32, uint32_t, uint32_t)
INTEGER_REDUCTIONS(i64, int64_t, uint64_t)
INTEGER_REDUCTIONS(u64, uint64_t, uint64_t)
// NOLINTEND(misc-redundant-expression)

// A barrier that also reduces over the work-group.
#define GROUP_REDUCTION(operation)                                                                 \
  uint32_t __cpu_device_wave_group_##operation(uint32_t of_wave);                                  \
  BUILTIN(uint32_t, wgred_##operation##_i32)(uint32_t value) {                                     \
    return __cpu_device_wave_group_##operation(__cpu_library_wfred_##operation##_u32(value));      \
  }
GROUP_REDUCTION(add)
GROUP_REDUCTION(and)
GROUP_REDUCTION(or)
