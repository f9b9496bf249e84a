// PTX's special registers, and its integer instructions that are more than one of LLVM's.
//
// ptx_OPCODE_MODIFIERS stands for that instruction, and takes its operands after the first.
// ptx_register_NAME stands for %NAME. Each has _ for a dot.
#pragma once

#include "cross_lane.h"
#include "integer.h"
#include "position.h"

#define REGISTER(type, name, value)                                                                \
  BUILTIN(type, ptx_register_##name)(void) {                                                       \
    return value;                                                                                  \
  }
#define AXIS_REGISTERS(letter, axis)                                                               \
  REGISTER(uint32_t, tid_##letter, lane_element(this_wave()->item_id[axis]))                       \
  REGISTER(uint32_t, ntid_##letter, this_group()->size[axis])                                      \
  REGISTER(uint32_t, ctaid_##letter, this_group()->id[axis])                                       \
  REGISTER(uint32_t, nctaid_##letter, this_group()->count[axis])
AXIS_REGISTERS(x, 0)
AXIS_REGISTERS(y, 1)
AXIS_REGISTERS(z, 2)

uint64_t __cpu_device_wave_s_memtime(void);
uint64_t __cpu_device_wave_grid_workspace(void);

REGISTER(uint32_t, laneid, this_lane())
REGISTER(uint32_t, warpid, this_wave()->first_item / wave_size())
REGISTER(uint32_t, warpsize, wave_size())
REGISTER(uint32_t, WARP_SZ, wave_size())
REGISTER(uint32_t, smid, this_group()->unit)
REGISTER(uint32_t, lanemask_eq, 1u << this_lane())
REGISTER(uint32_t, lanemask_lt, (1u << this_lane()) - 1)
REGISTER(uint32_t, lanemask_le, (2u << this_lane()) - 1)
REGISTER(uint32_t, lanemask_gt, ~1u << this_lane())
REGISTER(uint32_t, lanemask_ge, ~0u << this_lane())
REGISTER(uint32_t, clock, __cpu_device_wave_s_memtime())
REGISTER(uint64_t, clock64, __cpu_device_wave_s_memtime())
REGISTER(uint64_t, globaltimer, __cpu_device_wave_s_memtime())
REGISTER(uint32_t, globaltimer_lo, __cpu_device_wave_s_memtime())
REGISTER(uint32_t, envreg1, __cpu_device_wave_grid_workspace() >> 32)
REGISTER(uint32_t, envreg2, __cpu_device_wave_grid_workspace())
REGISTER(uint32_t, reserved_smem_offset_1, -CPU_RESERVED_SHARED_BYTES)

BUILTIN(uint32_t, ptx_activemask_b32)(void) {
  return active_lanes();
}

// The lane that a shuffle reads, or NO_LANE. `bounds` has the last lane and the segment's mask.
#define SHUFFLE_SOURCE(mode, source, is_inside)                                                    \
  BUILTIN(int, ptx_source_##mode)(uint32_t amount, uint32_t bounds) {                              \
    int lane = this_lane(), by = amount & 31, segment = bounds >> 8 & 31;                          \
    int limit = (lane & segment) | (bounds & 31 & ~segment), from = source;                        \
    return is_inside ? from : NO_LANE;                                                             \
  }
SHUFFLE_SOURCE(up, lane - by, from >= limit)
SHUFFLE_SOURCE(down, lane + by, from <= limit)
SHUFFLE_SOURCE(bfly, lane ^ by, from <= limit)
SHUFFLE_SOURCE(idx, (lane & segment) | (by & ~segment), from <= limit)

#define MIN __builtin_elementwise_min

#define BIT_INSTRUCTIONS(bits, Unsigned, Signed)                                                   \
  static Unsigned ones_##bits(uint32_t count) {                                                    \
    return count >= bits ? (Unsigned)(-1) : ((Unsigned)1 << count) - 1;                            \
  }                                                                                                \
  BUILTIN(Unsigned, ptx_bfe_u##bits)(Unsigned word, uint32_t start, uint32_t length) {             \
    return start % 256 < bits ? word >> start % 256 & ones_##bits(length % 256) : 0;               \
  }                                                                                                \
  BUILTIN(Signed, ptx_bfe_s##bits)(Signed word, uint32_t start, uint32_t length) {                 \
    uint32_t spare = bits - MIN(length % 256, bits##u);                                            \
    Unsigned field = word >> MIN(start % 256, bits##u - 1);                                        \
    return spare < bits ? (Signed)(field << spare) >> spare : 0;                                   \
  }                                                                                                \
  BUILTIN(Unsigned, ptx_bfi_b##bits)(Unsigned field, Unsigned word, uint32_t start,                \
                                     uint32_t length) {                                            \
    if (start % 256 >= bits)                                                                       \
      return word;                                                                                 \
    Unsigned place = ones_##bits(length % 256) << start % 256;                                     \
    return (word & ~place) | (field << start % 256 & place);                                       \
  }                                                                                                \
  BUILTIN(uint32_t, ptx_popc_b##bits)(Unsigned word) {                                             \
    return __builtin_popcountg(word);                                                              \
  }                                                                                                \
  BUILTIN(uint32_t, ptx_clz_b##bits)(Unsigned word) {                                              \
    return __builtin_clzg(word, bits);                                                             \
  }                                                                                                \
  BUILTIN(Unsigned, ptx_brev_b##bits)(Unsigned word) {                                             \
    return __builtin_bitreverse##bits(word);                                                       \
  }                                                                                                \
  BUILTIN(uint32_t, ptx_bfind_u##bits)(Unsigned word) {                                            \
    return bits - 1 - __builtin_clzg(word, bits);                                                  \
  }                                                                                                \
  BUILTIN(uint32_t, ptx_bfind_shiftamt_u##bits)(Unsigned word) {                                   \
    return __builtin_clzg(word, -1);                                                               \
  }
BIT_INSTRUCTIONS(32, uint32_t, int32_t)
BIT_INSTRUCTIONS(64, uint64_t, int64_t)

BUILTIN(uint32_t, ptx_bmsk_clamp_b32)(uint32_t start, uint32_t length) {
  return start < 32 ? ones_32(length) << start : 0;
}

BUILTIN(uint32_t, ptx_bmsk_wrap_b32)(uint32_t start, uint32_t length) {
  return ones_32(length % 32) << start % 32;
}

#define FUNNEL_SHIFTS(mode, amount)                                                                \
  BUILTIN(uint32_t, ptx_shf_l_##mode##_b32)(uint32_t low, uint32_t high, uint32_t by) {            \
    return ((uint64_t)high << 32 | low) << (amount) >> 32;                                         \
  }                                                                                                \
  BUILTIN(uint32_t, ptx_shf_r_##mode##_b32)(uint32_t low, uint32_t high, uint32_t by) {            \
    return ((uint64_t)high << 32 | low) >> (amount);                                               \
  }
FUNNEL_SHIFTS(clamp, MIN(by, 32u))
FUNNEL_SHIFTS(wrap, by % 32)

// Each selector has four bits: three name a byte, and the last asks for its sign instead.
BUILTIN(uint32_t, ptx_prmt_b32)(uint32_t low, uint32_t high, uint32_t selectors) {
  uint32_t result = 0;
  for (int i = 0; i < 4; ++i, selectors >>= 4) {
    int8_t byte = ((uint64_t)high << 32 | low) >> 8 * (selectors & 7);
    result |= (uint32_t)(uint8_t)(selectors & 8 ? byte >> 7 : byte) << 8 * i;
  }
  return result;
}

BUILTIN(uint32_t, ptx_lop3_b32)(uint32_t a, uint32_t b, uint32_t c, uint32_t truth_table) {
  uint32_t result = 0;
  for (int row = 0; row < 8; ++row)
    result |=
        (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c) & -(truth_table >> row & 1);
  return result;
}

// The place of the `offset`-th set bit, counted from `base` up or, if it is negative, down.
BUILTIN(uint32_t, ptx_fns_b32)(uint32_t mask, uint32_t base, int32_t offset) {
  if (!offset)
    return mask >> base % 32 & 1 ? base : UINT32_MAX;
  int step = offset > 0 ? 1 : -1;
  for (uint32_t place = base; place < 32; place += step) {
    offset -= mask >> place & 1 ? step : 0;
    if (!offset)
      return place;
  }
  return UINT32_MAX;
}

static uint32_t dot_of_pairs(uint32_t halves, uint32_t bytes, uint32_t sum, bool is_signed) {
  return sum + bit_field(halves, 0, 16, is_signed) * bit_field(bytes, 0, 8, is_signed) +
         bit_field(halves, 16, 16, is_signed) * bit_field(bytes, 8, 8, is_signed);
}

#define WORD_INSTRUCTIONS(type, Word, is_signed)                                                   \
  BUILTIN(uint32_t, ptx_sad_##type)(Word a, Word b, uint32_t sum) {                                \
    return sum + (a > b ? (uint32_t)a - b : (uint32_t)b - a);                                      \
  }                                                                                                \
  BUILTIN(uint32_t, ptx_mul24_lo_##type)(uint32_t a, uint32_t b) {                                 \
    return bit_field(a, 0, 24, is_signed) * bit_field(b, 0, 24, is_signed);                        \
  }                                                                                                \
  BUILTIN(uint32_t, ptx_dp4a_##type##_##type)(uint32_t a, uint32_t b, uint32_t sum) {              \
    return dot(a, b, sum, false, 4, is_signed);                                                    \
  }                                                                                                \
  BUILTIN(uint32_t, ptx_dp2a_lo_##type##_##type)(uint32_t a, uint32_t b, uint32_t sum) {           \
    return dot_of_pairs(a, b, sum, is_signed);                                                     \
  }                                                                                                \
  BUILTIN(uint32_t, ptx_dp2a_hi_##type##_##type)(uint32_t a, uint32_t b, uint32_t sum) {           \
    return dot_of_pairs(a, b >> 16, sum, is_signed);                                               \
  }
WORD_INSTRUCTIONS(s32, int32_t, true)
WORD_INSTRUCTIONS(u32, uint32_t, false)

// Rounds a float's bits to a bfloat16's. Whether the magnitude rises is given for each sign.
BUILTIN(uint32_t, ptx_round_to_bf16)(uint32_t bits, bool positive_rises, bool negative_rises) {
  enum { INFINITE = 0x7f800000, NOT_A_NUMBER = 0x7fff };
  bool rises = (uint16_t)bits && (bits >> 31 ? negative_rises : positive_rises);
  return (bits & INT32_MAX) > INFINITE ? NOT_A_NUMBER : (bits >> 16) + rises;
}

union mbarrier {
  uint64_t word;
  struct cpu_mbarrier fields;
};

BUILTIN(uint64_t, ptx_new_mbarrier)(uint32_t count) {
  return (union mbarrier){.fields = {.pending = count, .expected = count}}.word;
}

BUILTIN(uint32_t, ptx_mbarrier_phase)(uint64_t state) {
  return (union mbarrier){state}.fields.phase;
}

BUILTIN(uint32_t, ptx_mbarrier_pending_count_b64)(uint64_t state) {
  return (union mbarrier){state}.fields.pending;
}
