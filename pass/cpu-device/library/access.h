// Loads and stores for all lanes of a wave. Unlike the rest of the library, these are called by
// widened code and are not widened themselves.
//
// A lane's address is base + index * scale, with an array of indices. Neighbouring lanes mostly use
// neighbouring addresses, or all the same one: a pattern says where that is so.
//
// `wave->lane` always names the lane that is accessing memory, in case that one crashes. So a range
// is taken in one piece only if it lies in one page.
#pragma once

#include "primitives.h"

#define INLINE static inline __attribute__((always_inline))
#define VECTOR(Type) Type __attribute__((ext_vector_type(CPU_VECTOR_LANES), aligned(1)))
#define UNROLLED _Pragma("unroll")

enum {
  PAGE_BYTES = 4096,
  FULL_VECTOR = (1 << CPU_VECTOR_LANES) - 1,
  // A pattern has these bits at the first lane of each vector whose lanes are all active.
  VECTOR_IS_RANGE = 1,
  VECTOR_IS_SAME = 2,
};
static const uint64_t WAVE_IS_RANGE = UINT64_MAX;

enum index_type { INDEX_s32, INDEX_u32, INDEX_64 };

INLINE uint64_t index_at(const void *indices, enum index_type type, uint32_t lane) {
  if (type == INDEX_64)
    return ((const uint64_t *)indices)[lane];
  uint32_t index = ((const uint32_t *)indices)[lane];
  return type == INDEX_s32 ? (uint64_t)(int32_t)index : index;
}

// Whether the indices of `count` lanes from `first` each lie `step` above the one before.
INLINE bool rise_by(const void *indices, enum index_type type, uint32_t first, uint32_t count,
                    uint32_t step) {
  uint64_t start = index_at(indices, type, first);
  // A narrow index may wrap around, and then the addresses jump.
  if (index_at(indices, type, first + count - 1) != start + (uint64_t)(count - 1) * step)
    return false;
#define COMPARE(Index)                                                                             \
  typedef VECTOR(Index) vector;                                                                    \
  vector expected = (Index)start + (vector){0, 1, 2, 3, 4, 5, 6, 7} * step, differences = 0;       \
  UNROLLED for (uint32_t lane = first; lane < first + count; lane += CPU_VECTOR_LANES) {           \
    differences |= expected ^ *(const vector *)((const Index *)indices + lane);                    \
    expected += CPU_VECTOR_LANES * step;                                                           \
  }                                                                                                \
  return __builtin_reduce_or(differences) == 0
  if (type == INDEX_64) {
    COMPARE(uint64_t);
  }
  COMPARE(uint32_t);
}

// `step` is the rise of the index from one element to the next, or 0 if there is no such.
INLINE bool is_wave_range(uint64_t lanes, const void *indices, enum index_type type,
                          uint32_t step) {
  return step && (wave_size() == 64 ? lanes == UINT64_MAX && rise_by(indices, type, 0, 64, step)
                                    : lanes == UINT32_MAX && rise_by(indices, type, 0, 32, step));
}

INLINE uint64_t pattern_of_vectors(uint64_t lanes, const void *indices, enum index_type type,
                                   uint32_t step) {
  uint64_t pattern = 0;
  for (uint32_t first = 0; lanes; first += CPU_VECTOR_LANES, lanes >>= CPU_VECTOR_LANES) {
    if ((lanes & FULL_VECTOR) != FULL_VECTOR)
      continue;
    if (rise_by(indices, type, first, CPU_VECTOR_LANES, 0))
      pattern |= (uint64_t)VECTOR_IS_SAME << first;
    else if (step && rise_by(indices, type, first, CPU_VECTOR_LANES, step))
      pattern |= (uint64_t)VECTOR_IS_RANGE << first;
  }
  return pattern;
}

struct access {
  volatile struct cpu_wave *wave;
  uint64_t lanes, pattern, base, scale;
  const void *indices;
  enum index_type index_type;
  char *values; // An array with an element for each lane.
  uint32_t element_bytes;
  bool stores;
};

INLINE char *address_of(struct access access, uint32_t lane) {
  return (char *)(access.base + index_at(access.indices, access.index_type, lane) * access.scale);
}

INLINE bool is_in_one_page(const char *start, uint32_t bytes) {
  return (uintptr_t)start % PAGE_BYTES <= PAGE_BYTES - bytes;
}

// Moves the elements of `count` lanes from `lane`, which are one range in memory.
INLINE void move_range(struct access access, uint32_t lane, uint32_t count) {
  char *memory = address_of(access, lane), *values = access.values + lane * access.element_bytes;
  access.wave->lane = lane;
  __asm volatile("" ::: "memory");
  char *to = access.stores ? memory : values, *from = access.stores ? values : memory;
  // In pieces, or the code generator would call memcpy.
  uint32_t bytes = count * access.element_bytes, piece = bytes < 64 ? bytes : 64;
  UNROLLED for (uint32_t done = 0; done < bytes; done += piece)
      __builtin_memcpy(to + done, from + done, piece);
}

INLINE void spread_over_vector(struct access access, uint32_t first) {
#define SPREAD(Element)                                                                            \
  if (access.element_bytes == sizeof(Element)) {                                                   \
    typedef VECTOR(Element) vector;                                                                \
    Element *values = (Element *)access.values + first;                                            \
    *(vector *)values = *values;                                                                   \
  }
  SPREAD(uint8_t)
  SPREAD(uint16_t)
  SPREAD(uint32_t)
  SPREAD(uint64_t)
}

// Lanes store in order, so of several that store to one address the last wins.
INLINE void move_by_vectors(struct access access) {
  uint64_t lanes = access.lanes, pattern = access.pattern;
  for (uint32_t first = 0; lanes;
       first += CPU_VECTOR_LANES, lanes >>= CPU_VECTOR_LANES, pattern >>= CPU_VECTOR_LANES) {
    if (pattern & VECTOR_IS_RANGE) {
      if (is_in_one_page(address_of(access, first), CPU_VECTOR_LANES * access.element_bytes)) {
        move_range(access, first, CPU_VECTOR_LANES);
        continue;
      }
    } else if (pattern & VECTOR_IS_SAME && !access.stores) {
      move_range(access, first, 1);
      spread_over_vector(access, first);
      continue;
    }
    if ((lanes & FULL_VECTOR) == FULL_VECTOR) {
      UNROLLED for (uint32_t i = 0; i < CPU_VECTOR_LANES; ++i) move_range(access, first + i, 1);
      continue;
    }
    for (uint32_t rest = lanes & FULL_VECTOR; rest; rest &= rest - 1)
      move_range(access, first + __builtin_ctz(rest), 1);
  }
}

INLINE bool is_one_range(struct access access) {
  return access.pattern == WAVE_IS_RANGE &&
         is_in_one_page(address_of(access, 0), wave_size() * access.element_bytes);
}

#define ACCESS_PARAMETERS                                                                          \
  struct cpu_wave *wave, uint64_t lanes, uint64_t pattern, uint64_t base, uint64_t scale,          \
      const void *indices, char *values
#define ACCESS_ARGUMENTS wave, lanes, pattern, base, scale, indices, values
#define ACCESS(type, bytes, stores)                                                                \
  (struct access) {                                                                                \
    wave, lanes, pattern, base, scale, indices, INDEX_##type, values, bytes, stores                \
  }

// A load returns the array that has its values. For one range that is the memory itself.
#define LOAD_AND_STORE(type, bytes)                                                                \
  __attribute__((noinline)) static char *gather_##type##_##bytes(ACCESS_PARAMETERS) {              \
    move_by_vectors(ACCESS(type, bytes, false));                                                   \
    return values;                                                                                 \
  }                                                                                                \
  __attribute__((noinline)) static void scatter_##type##_##bytes(ACCESS_PARAMETERS) {              \
    move_by_vectors(ACCESS(type, bytes, true));                                                    \
  }                                                                                                \
  char *__cpu_load_##type##_##bytes(ACCESS_PARAMETERS) {                                           \
    struct access access = ACCESS(type, bytes, false);                                             \
    if (!is_one_range(access))                                                                     \
      return gather_##type##_##bytes(ACCESS_ARGUMENTS);                                            \
    access.wave->lane = 0;                                                                         \
    (void)*(volatile char *)address_of(access, 0);                                                 \
    return address_of(access, 0);                                                                  \
  }                                                                                                \
  void __cpu_store_##type##_##bytes(ACCESS_PARAMETERS) {                                           \
    struct access access = ACCESS(type, bytes, true);                                              \
    if (!is_one_range(access))                                                                     \
      scatter_##type##_##bytes(ACCESS_ARGUMENTS);                                                  \
    else if (wave_size() == 64)                                                                    \
      move_range(access, 0, 64);                                                                   \
    else                                                                                           \
      move_range(access, 0, 32);                                                                   \
  }

#define FOR_INDEX_TYPE(type)                                                                       \
  __attribute__((noinline)) static uint64_t pattern_##type(uint64_t lanes, const void *indices,    \
                                                           uint32_t step) {                        \
    return pattern_of_vectors(lanes, indices, INDEX_##type, step);                                 \
  }                                                                                                \
  uint64_t __cpu_pattern_##type(uint64_t lanes, const void *indices, uint32_t step) {              \
    bool is_range = step == 1 ? is_wave_range(lanes, indices, INDEX_##type, 1)                     \
                              : is_wave_range(lanes, indices, INDEX_##type, step);                 \
    return is_range ? WAVE_IS_RANGE : pattern_##type(lanes, indices, step);                        \
  }                                                                                                \
  LOAD_AND_STORE(type, 1)                                                                          \
  LOAD_AND_STORE(type, 2)                                                                          \
  LOAD_AND_STORE(type, 4)                                                                          \
  LOAD_AND_STORE(type, 8)
FOR_INDEX_TYPE(s32)
FOR_INDEX_TYPE(u32)
FOR_INDEX_TYPE(64)
