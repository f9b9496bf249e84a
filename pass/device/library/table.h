// Finds the segment that holds an address, and adds to its entries in the launch's slot.
#pragma once

#include "abi/device_counters.h"
#include "wave.h"

#define SLOT GLOBAL struct gpu_slot *

// For the fields that the kernel does not change.
INLINE READ_ONLY const struct gpu_slot *header(SLOT slot) {
  return (READ_ONLY const struct gpu_slot *)(uint64_t)slot;
}

INLINE GLOBAL void *part_of(SLOT slot, uint32_t offset) {
  return (GLOBAL char *)slot + offset;
}

INLINE READ_ONLY const uint64_t *table_of(SLOT slot) {
  return (READ_ONLY const uint64_t *)header(slot)->table;
}

// Takes as many steps for every address, so that lanes never part here.
INLINE uint32_t last_start_up_to(READ_ONLY const uint64_t *starts, uint32_t count,
                                 uint64_t address) {
  uint32_t low = 0;
#pragma clang loop unroll(disable)
  for (; count > 1; count -= count / 2)
    low += starts[low + count / 2] <= address ? count / 2 : 0;
  return low;
}

struct segment {
  uint64_t start, end;
  uint32_t number;
};

INLINE struct segment find_segment(SLOT slot, uint64_t address) {
  READ_ONLY const uint64_t *table = table_of(slot);
  READ_ONLY const uint64_t *recent =
      (READ_ONLY const uint64_t *)((uint64_t)slot + header(slot)->recent_offset);
  uint32_t in_table = last_start_up_to(table, header(slot)->table_count, address);
  uint32_t in_recent = last_start_up_to(recent, header(slot)->recent_count, address);
  return (struct segment){
      __builtin_elementwise_max(table[in_table], recent[in_recent]),
      __builtin_elementwise_min(table[in_table + 1], recent[in_recent + 1]),
      table[in_table] >= recent[in_recent] ? in_table : header(slot)->table_count + in_recent};
}

INLINE uint64_t key_of(uint32_t segment, uint64_t site) {
  return (uint64_t)segment << GPU_KEY_SEGMENT | site;
}

INLINE bool try_to_add(GLOBAL struct gpu_entry *entries, uint32_t mask, uint32_t probes,
                       uint64_t key, uint64_t amount) {
  uint32_t home = gpu_address_hash(key);
#pragma clang loop unroll(disable)
  for (uint32_t probe = 0; probe < probes; probe++) {
    GLOBAL struct gpu_entry *entry = &entries[(home + probe) & mask];
    uint64_t owner = claim(&entry->key, key);
    if (!owner || owner == key) {
      atomic_add(&entry->count, amount);
      return true;
    }
  }
  return false;
}

static NOINLINE void add_to_entry(SLOT slot, uint64_t key, uint64_t amount) {
  enum { SLOT_PROBES = 16, OVERFLOW_PROBES = 1024 };
  // Segment 0 starts at the null pointer, so it is in no buffer.
  if (!amount || !(key >> GPU_KEY_SEGMENT))
    return;
  uint64_t stripe = this_group() & header(slot)->stripe_mask;
  if (try_to_add(part_of(slot, header(slot)->entries_offset), header(slot)->entry_mask, SLOT_PROBES,
                 key | stripe << GPU_KEY_STRIPE, amount))
    return;
  slot->has_overflow = 1;
  if (!try_to_add((GLOBAL struct gpu_entry *)header(slot)->overflow, header(slot)->overflow_mask,
                  OVERFLOW_PROBES, key, amount))
    slot->has_lost_counts = 1;
}

INLINE uint64_t steps_in(uint64_t bytes) {
  return (bytes + GPU_RANGE_STEP_BYTES - 1) / GPU_RANGE_STEP_BYTES;
}
