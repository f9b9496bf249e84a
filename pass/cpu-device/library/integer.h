// The GPU's integer instructions.
#pragma once

#include "primitives.h"

static int64_t bit_field(uint32_t word, int offset, int width, bool is_signed) {
  uint32_t at_top = word << (32 - offset - width);
  return is_signed ? (int64_t)((int32_t)at_top >> (32 - width)) : at_top >> (32 - width);
}

BUILTIN(uint32_t, mul24_u32)(uint32_t a, uint32_t b) {
  return bit_field(a, 0, 24, false) * bit_field(b, 0, 24, false);
}

BUILTIN(uint32_t, mul24_i32)(uint32_t a, uint32_t b) {
  return bit_field(a, 0, 24, true) * bit_field(b, 0, 24, true);
}

static uint32_t extract(uint32_t word, uint32_t offset, uint32_t width, bool is_signed) {
  offset %= 32;
  width = __builtin_elementwise_min(width % 32, 32 - offset);
  return width ? bit_field(word, offset, width, is_signed) : 0;
}

BUILTIN(uint32_t, ubfe)(uint32_t word, uint32_t offset, uint32_t width) {
  return extract(word, offset, width, false);
}

BUILTIN(uint32_t, sbfe)(uint32_t word, uint32_t offset, uint32_t width) {
  return extract(word, offset, width, true);
}

BUILTIN(uint32_t, mul_hi_u32)(uint32_t a, uint32_t b) {
  return (uint64_t)a * b >> 32;
}

BUILTIN(int32_t, mul_hi_i32)(int32_t a, int32_t b) {
  return (int64_t)a * b >> 32;
}

BUILTIN(uint32_t, sadd_u32)(uint32_t a, uint32_t b, uint32_t sum) {
  return sum + (a > b ? a - b : b - a);
}

#define LEADING_ZEROS(bits)                                                                        \
  BUILTIN(uint##bits##_t, clz_u##bits)(uint##bits##_t value) {                                     \
    return __builtin_clzg(value, bits);                                                            \
  }
LEADING_ZEROS(8)
LEADING_ZEROS(16)
LEADING_ZEROS(32)
LEADING_ZEROS(64)

// A selector names a byte of `bytes`, the sign of one of its halfwords, or a constant.
static uint8_t selected_byte(uint64_t bytes, uint8_t selector) {
  if (selector < 8)
    return bytes >> 8 * selector;
  if (selector < 12)
    return bytes >> (16 * (selector - 8) + 15) & 1 ? 0xff : 0;
  return selector == 12 ? 0 : 0xff;
}

BUILTIN(uint32_t, perm)(uint32_t high, uint32_t low, uint32_t selectors) {
  uint32_t result = 0;
  for (int shift = 0; shift < 32; shift += 8)
    result |= (uint32_t)selected_byte((uint64_t)high << 32 | low, selectors >> shift) << shift;
  return result;
}

static uint32_t dot(uint32_t a, uint32_t b, uint32_t start, bool clamps, int parts,
                    bool is_signed) {
  int64_t sum = bit_field(start, 0, 32, is_signed);
  for (int width = 32 / parts, offset = 0; offset < 32; offset += width)
    sum += bit_field(a, offset, width, is_signed) * bit_field(b, offset, width, is_signed);
  int64_t least = is_signed ? INT32_MIN : 0, most = least + UINT32_MAX;
  return clamps ? __builtin_elementwise_min(__builtin_elementwise_max(sum, least), most) : sum;
}

#define DOT(name, parts, is_signed)                                                                \
  BUILTIN(uint32_t, name)(uint32_t a, uint32_t b, uint32_t start, bool clamps) {                   \
    return dot(a, b, start, clamps, parts, is_signed);                                             \
  }
DOT(sdot2, 2, true)
DOT(sdot4, 4, true)
DOT(sdot8, 8, true)
DOT(udot2, 2, false)
DOT(udot4, 4, false)
DOT(udot8, 8, false)
