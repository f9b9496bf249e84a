// The GPU's operations that concern one work-item: integers, clocks, addresses, malloc and traps.
#include "api/memory.h"
#include "execute/group.h"

#define BUILTIN(type, name) EXPORT type __cpu_device_##name

BUILTIN(uint32_t, lane_u32)(void) {
  return this_item()->seen.flat_id & (this_group()->wave_size - 1);
}

static uint64_t lanes_below(void) {
  return (1ull << __cpu_device_lane_u32()) - 1;
}

BUILTIN(uint32_t, mbcnt_lo)(uint32_t mask, uint32_t sum) {
  return sum + __builtin_popcount(mask & lanes_below());
}

BUILTIN(uint32_t, mbcnt_hi)(uint32_t mask, uint32_t sum) {
  return sum + __builtin_popcount(mask & lanes_below() >> 32);
}

BUILTIN(uint32_t, mul24_u32)(uint32_t a, uint32_t b) {
  return (a & 0xffffff) * (b & 0xffffff);
}

static int64_t field(uint32_t word, int offset, int width, bool is_signed) {
  uint32_t at_top = word << (32 - offset - width);
  return is_signed ? (int64_t)((int32_t)at_top >> (32 - width)) : at_top >> (32 - width);
}

BUILTIN(uint32_t, mul24_i32)(uint32_t a, uint32_t b) {
  return field(a, 0, 24, true) * field(b, 0, 24, true);
}

static uint32_t extract(uint32_t word, uint32_t offset, uint32_t width, bool is_signed) {
  offset %= 32;
  return width % 32 ? field(word, offset, smaller(width % 32, 32 - offset), is_signed) : 0;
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
    return value ? __builtin_clzll(value) - (64 - bits) : bits;                                    \
  }
LEADING_ZEROS(8)
LEADING_ZEROS(16)
LEADING_ZEROS(32)
LEADING_ZEROS(64)

// Byte i of the result is the byte of high:low that selector i names, a sign, or a constant.
BUILTIN(uint32_t, perm)(uint32_t high, uint32_t low, uint32_t selectors) {
  uint64_t bytes = (uint64_t)high << 32 | low;
  uint32_t result = 0;
  for (int shift = 0; shift < 32; shift += 8) {
    uint8_t selector = selectors >> shift;
    uint8_t byte = selector < 8    ? bytes >> 8 * selector
                   : selector < 12 ? -(bytes >> (16 * (selector - 8) + 15) & 1)
                                   : -(uint64_t)(selector > 12);
    result |= (uint32_t)byte << shift;
  }
  return result;
}

static uint32_t dot(uint32_t a, uint32_t b, uint32_t start, bool clamps, int parts,
                    bool is_signed) {
  int64_t sum = field(start, 0, 32, is_signed);
  for (int width = 32 / parts, offset = 0; offset < 32; offset += width)
    sum += field(a, offset, width, is_signed) * field(b, offset, width, is_signed);
  int64_t least = is_signed ? INT32_MIN : 0, most = least + UINT32_MAX;
  return !clamps ? sum : sum < least ? least : sum > most ? most : sum;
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

// The device's clock rate is 1 GHz.
BUILTIN(uint64_t, s_memtime)(void) {
  return now_ns();
}

// This one runs at 100 MHz on every card.
BUILTIN(uint64_t, s_memrealtime)(void) {
  return __cpu_device_s_memtime() / 10;
}

// Of the hardware registers, only the compute unit's number in HW_ID has a meaning here.
BUILTIN(uint32_t, s_getreg)(uint32_t selector) {
  enum { HW_ID = 4, UNIT_SHIFT = 8, ENGINE_SHIFT = 13, UNITS_PER_ENGINE = 16 };
  uint32_t unit = this_group()->seen.unit, offset = selector >> 6 & 31,
           width = (selector >> 11) + 1;
  uint32_t id = unit % UNITS_PER_ENGINE << UNIT_SHIFT | unit / UNITS_PER_ENGINE << ENGINE_SHIFT;
  return selector % 64 == HW_ID ? field(id, offset, smaller(width, 32 - offset), false) : 0;
}

BUILTIN(bool, is_shared)(const char *address) {
  const struct area *area = &this_group()->shared_area;
  return (uintptr_t)address - (uintptr_t)area->start < area->bytes;
}

BUILTIN(bool, is_private)(const char *address) {
  return address > (char *)__builtin_frame_address(0) && address < this_item()->stack_top;
}

BUILTIN(const void *, kernarg_segment_ptr)(void) {
  return this_group()->grid->launch.arguments;
}

// The start of an HSA dispatch packet, which __builtin_amdgcn_grid_size_x and its kin read.
BUILTIN(const void *, dispatch_ptr)(void) {
  static _Thread_local struct {
    uint16_t header, setup, group_size[3], unused;
    uint32_t grid_size[3];
  } packet;
  const struct cpu_group *group = &this_group()->seen;
  for (int axis = 0; axis < 3; ++axis) {
    packet.group_size[axis] = group->size[axis];
    packet.grid_size[axis] = group->size[axis] * group->count[axis];
  }
  return &packet;
}

// The start of the hidden arguments of code object version 5.
BUILTIN(const void *, implicitarg_ptr)(void) {
  static _Thread_local struct {
    uint32_t group_count[3];
    uint16_t group_size[3], remainder[3];
  } hidden;
  const struct cpu_group *group = &this_group()->seen;
  for (int axis = 0; axis < 3; ++axis) {
    hidden.group_count[axis] = group->count[axis];
    hidden.group_size[axis] = group->size[axis];
  }
  return &hidden;
}

BUILTIN(void, atomic_add_noret_f32)(_Atomic float *sum, float value) {
  for (float old = *sum; !atomic_compare_exchange_weak(sum, &old, old + value);) {
  }
}

BUILTIN(void *, dm_alloc)(uint64_t bytes) {
  void *block = NULL;
  allocate_block(&block, bytes, KERNEL_HEAP, 0);
  return block;
}

BUILTIN(void, dm_dealloc)(void *block) {
  free_block(block, KERNEL_HEAP);
}

// ROCm too ends the process when a kernel traps.
BUILTIN(void, trap)(void) {
  const uint32_t *item = this_item()->seen.id, *group = this_group()->seen.id;
  fatal("kernel %s trapped in work-item (%u, %u, %u) of group (%u, %u, %u)",
        this_group()->grid->launch.kernel->name, item[0], item[1], item[2], group[0], group[1],
        group[2]);
}
