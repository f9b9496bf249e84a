// The few operations that differ between GPUs. "Lanes" are the active lanes of this wave.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define GLOBAL __attribute__((address_space(1)))
#define INLINE static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
// What the pass calls; Library.cpp adds the prefix too.
#define ENTRY(name) __gpu_memprof_##name

#ifdef __NVPTX__

#define READ_ONLY GLOBAL

INLINE uint64_t lanes_now(void) {
  return __nvvm_activemask();
}
INLINE uint64_t lanes_where(uint64_t lanes, bool condition) {
  return __nvvm_vote_ballot_sync(lanes, condition);
}
INLINE uint32_t lane_read(uint64_t lanes, uint32_t value, uint32_t lane) {
  return __nvvm_shfl_sync_idx_i32(lanes, value, lane, 31);
}
INLINE uint32_t this_lane(void) {
  return __nvvm_read_ptx_sreg_laneid();
}
INLINE uint32_t this_group(void) {
  return __nvvm_read_ptx_sreg_ctaid_x();
}
INLINE uint32_t this_item(void) {
  return __nvvm_read_ptx_sreg_tid_x();
}

#else

// Loads from here at an address that all lanes share take the scalar unit, and no vector register.
#define READ_ONLY __attribute__((address_space(4)))

// The 64-lane forms are right on wave32 too, where clang's builtins for them are refused.
uint64_t amdgcn_ballot(bool condition) __asm("llvm.amdgcn.ballot.i64");
uint32_t amdgcn_readlane(uint32_t value, uint32_t lane) __asm("llvm.amdgcn.readlane.i32");
uint32_t amdgcn_mbcnt_lo(uint32_t mask, uint32_t sum) __asm("llvm.amdgcn.mbcnt.lo");
uint32_t amdgcn_mbcnt_hi(uint32_t mask, uint32_t sum) __asm("llvm.amdgcn.mbcnt.hi");
uint32_t amdgcn_workitem_x(void) __asm("llvm.amdgcn.workitem.id.x");
uint32_t amdgcn_workgroup_x(void) __asm("llvm.amdgcn.workgroup.id.x");

INLINE uint64_t lanes_now(void) {
  return amdgcn_ballot(true);
}
INLINE uint64_t lanes_where(uint64_t lanes, bool condition) {
  (void)lanes;
  return amdgcn_ballot(condition);
}
INLINE uint32_t lane_read(uint64_t lanes, uint32_t value, uint32_t lane) {
  (void)lanes;
  return amdgcn_readlane(value, lane);
}
INLINE uint32_t this_lane(void) {
  return amdgcn_mbcnt_hi(UINT32_MAX, amdgcn_mbcnt_lo(UINT32_MAX, 0));
}
INLINE uint32_t this_group(void) {
  return amdgcn_workgroup_x();
}
INLINE uint32_t this_item(void) {
  return amdgcn_workitem_x();
}

#endif

INLINE uint32_t first_lane(uint64_t lanes) {
  return __builtin_ctzll(lanes);
}

INLINE uint64_t lane_read_64(uint64_t lanes, uint64_t value, uint32_t lane) {
  uint64_t high = lane_read(lanes, value >> 32, lane);
  return high << 32 | lane_read(lanes, value, lane);
}

// Adds up bit by bit with votes, since shuffles need lanes that may have left. The usual values, 0
// and 1, take one round.
INLINE uint64_t lanes_sum(uint64_t lanes, uint64_t value) {
  uint64_t sum = __builtin_popcountll(lanes_where(lanes, value & 1));
  for (uint32_t bit = 1; lanes_where(lanes, value >>= 1); bit++)
    sum += (uint64_t)__builtin_popcountll(lanes_where(lanes, value & 1)) << bit;
  return sum;
}

INLINE void atomic_add(GLOBAL uint64_t *counter, uint64_t amount) {
  __scoped_atomic_fetch_add(counter, amount, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

// Returns the bits that were not set before.
INLINE uint64_t set_bits(GLOBAL uint64_t *word, uint64_t bits) {
  if (!(bits & ~__scoped_atomic_load_n(word, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)))
    return 0;
  return bits & ~__scoped_atomic_fetch_or(word, bits, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

// Sets a key that is 0. Returns what it was.
INLINE uint64_t claim(GLOBAL uint64_t *key, uint64_t wanted) {
  uint64_t owner = __scoped_atomic_load_n(key, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  if (!owner)
    __scoped_atomic_compare_exchange_n(key, &owner, wanted, false, __ATOMIC_RELAXED,
                                       __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  return owner;
}
