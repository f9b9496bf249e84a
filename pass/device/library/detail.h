// The device code of -fgpu-memprof-detail: bad accesses, heat maps, offsets and distinct bytes.
#pragma once

#include "patterns.h"

enum {
  ALLOCATION_ALIGNMENT = 256, // No other memory starts before the next multiple of this.
  NEAR_BYTES = 4096,
};

#define EXTENT READ_ONLY const struct gpu_extent *

INLINE EXTENT extent_at(SLOT slot, uint64_t address) {
  uint32_t count = header(slot)->table_count;
  return (EXTENT)(table_of(slot) + count + 1) + last_start_up_to(table_of(slot), count, address);
}

INLINE GLOBAL struct gpu_detail *detail_of(SLOT slot, uint32_t row) {
  return (GLOBAL struct gpu_detail *)part_of(slot, header(slot)->details_offset) + row;
}

INLINE uint64_t allocation_end(EXTENT extent) {
  return extent->outer_start + extent->outer_bytes;
}

// The extent of the buffer that this access misuses, or null. Memory in no buffer may be a variable,
// a stack or the host's, so an address there is wrong only if something ties it to a buffer.
INLINE EXTENT misused_extent(SLOT slot, EXTENT own, uint64_t base, uint64_t address,
                             uint64_t bytes) {
  if (own->row && (own->is_freed || address + bytes > allocation_end(own)))
    return own;
  if (own->row && base - own->outer_start <= own->outer_bytes)
    return 0;

  EXTENT of_base = extent_at(slot, base);
  if (own->row) {
    // An overrun into a neighbour, unlike a base that was moved off its buffer for 1-based indexes.
    bool from_start = of_base->row && base == of_base->outer_start;
    return from_start && address - allocation_end(of_base) < NEAR_BYTES ? of_base : 0;
  }
  if (of_base->row && !of_base->is_freed)
    return of_base;
  EXTENT before = address >= table_of(slot)[1] ? own - 1 : own;
  if (!before->row || before->is_freed || before->is_in_heap ||
      before->outer_start % ALLOCATION_ALIGNMENT)
    return 0;
  return address / ALLOCATION_ALIGNMENT == (allocation_end(before) - 1) / ALLOCATION_ALIGNMENT
             ? before
             : 0;
}

static NOINLINE void record_fault(SLOT slot, EXTENT misused, uint64_t site, uint64_t address,
                                  GLOBAL const char *source_location) {
  GLOBAL struct gpu_fault *faults = part_of(slot, header(slot)->faults_offset);
  uint64_t kind = gpu_site_kind(site);
  uint64_t key =
      gpu_address_hash(gpu_address_hash((uint64_t)source_location) + key_of(misused->row, kind)) |
      1;
  for (GLOBAL struct gpu_fault *fault = faults; fault < faults + GPU_MAX_FAULTS; fault++) {
    uint64_t owner = claim(&fault->key, key);
    if (!owner) {
      fault->row = misused->row;
      fault->kind = kind;
      fault->address = address;
      fault->bytes = gpu_site_bytes(site);
      fault->is_after_free = misused->is_freed;
      for (uint32_t i = 0; i < GPU_LOCATION_BYTES - 1 && source_location[i]; i++)
        fault->source_location[i] = source_location[i];
    } else if (owner != key) {
      continue;
    }
    atomic_add(&fault->count, 1);
    return;
  }
}

INLINE void count_offset(SLOT slot, EXTENT own, uint64_t offset, uint64_t site, uint32_t period) {
  enum { PROBES = 32 };
  if (!period || own->period == own->bytes)
    period = own->period;
  uint64_t key = key_of(own->row, gpu_key_bits(site, 0, GPU_KEY_NUMBER)) |
                 offset % period << GPU_KEY_OFFSET | (period - 1ull) << GPU_KEY_PERIOD_LESS_ONE;
  try_to_add(part_of(slot, header(slot)->offsets_offset), header(slot)->offsets_mask, PROBES, key,
             1);
}

// Returns how many of the bytes the launch had not touched before.
INLINE uint64_t touch(SLOT slot, EXTENT own, uint64_t offset, uint64_t bytes) {
  if (!own->bitmap_word || !header(slot)->bitmap)
    return 0;
  GLOBAL uint64_t *words = (GLOBAL uint64_t *)header(slot)->bitmap + own->bitmap_word - 1;
  uint64_t end = __builtin_elementwise_min(offset + bytes, own->bytes), fresh = 0;
  while (offset < end) {
    uint64_t count = __builtin_elementwise_min(end - offset, 64 - offset % 64);
    fresh += __builtin_popcountll(
        set_bits(&words[offset / 64], UINT64_MAX >> (64 - count) << offset % 64));
    offset += count;
  }
  return fresh;
}

// Returns the row of the buffer that the access counted for, or 0. `period` is the size of the
// elements that the site steps over, or 0.
static NOINLINE uint32_t check_and_count(SLOT slot, uint64_t base, uint64_t address, uint64_t site,
                                         uint32_t period, bool uses_old_value,
                                         GLOBAL const char *source_location) {
  uint64_t bytes = gpu_site_bytes(site);
  EXTENT own = extent_at(slot, address);
  EXTENT misused = misused_extent(slot, own, base, address, bytes);
  if (misused) {
    record_fault(slot, misused, site, address, source_location);
    return 0;
  }
  uint64_t key = key_of(own->row ? own->row : find_segment(slot, address).number, site);
  add_metric(slot, key, GPU_RUNS, 1);
  if (!own->row)
    return 0;
  GLOBAL struct gpu_detail *detail = detail_of(slot, own->row);
  uint64_t offset = address - own->start;
  atomic_add(&detail->heat[offset * GPU_HEAT_BINS / own->bytes],
             gpu_key_bits(site, GPU_KEY_ACCESSES, GPU_KEY_KIND));
  if (gpu_site_kind(site) == GPU_WRITE)
    atomic_add(&detail->write_hash_sum,
               gpu_address_hash(address + bytes) - gpu_address_hash(address));
  count_offset(slot, own, offset, site, period);
  uint64_t fresh_bytes = touch(slot, own, offset, bytes);
  if (fresh_bytes)
    atomic_add(&detail->distinct_bytes, fresh_bytes);
  if (fresh_bytes && uses_old_value)
    add_metric(slot, key, GPU_FIRST_READ_BYTES, fresh_bytes);
  return own->row;
}

NOINLINE void ENTRY(detail_add)(SLOT slot, uint64_t base, uint64_t address, uint64_t site,
                                bool happens, uint32_t period, bool uses_old_value,
                                GLOBAL const char *source_location) {
  uint64_t lanes = lanes_now();
  uint32_t row =
      happens ? check_and_count(slot, base, address, site, period, uses_old_value, source_location)
              : 0;
  count_pattern(slot, lanes, row, address, site);
}

// `site` has neither accesses nor bytes.
NOINLINE void ENTRY(detail_range_add)(SLOT slot, uint64_t base, uint64_t address, uint64_t site,
                                      uint64_t bytes, uint32_t period, bool uses_old_value,
                                      GLOBAL const char *source_location) {
  for (uint64_t done = 0; done < bytes; done += GPU_RANGE_STEP_BYTES) {
    uint64_t step = __builtin_elementwise_min(bytes - done, (uint64_t)GPU_RANGE_STEP_BYTES);
    check_and_count(slot, base, address + done, site | 1 << GPU_KEY_ACCESSES | step, period,
                    uses_old_value, source_location);
  }
}
