// The device memory that a counting clone of a kernel and the runtime share: the launch's slot,
// and the table that cuts the address space into segments.
#pragma once

#include <stdalign.h>
#include <stdint.h>

enum gpu_access_kind {
  GPU_READ,
  GPU_WRITE,
  GPU_ATOMIC,
  GPU_OPAQUE, // Something that cannot be counted is done to the buffer at the address.
};
enum { GPU_RANGE_STEP_BYTES = 8 }; // memcpy and memset count one access for each step.

// A site is a place in the code that accesses memory, and what one lane does there. It takes the
// low bits of a key, whose other fields say where the count belongs. These are their lowest bits.
enum gpu_key_field {
  GPU_KEY_BYTES = 0,
  GPU_KEY_ACCESSES = 12,
  GPU_KEY_KIND = 18,
  GPU_KEY_NUMBER = 20, // Its index in the module's gpu_sources; 0 if it has none.
  GPU_KEY_STRIPE = 39, // Work-groups spread their atomics over several entries. See gpu_metric too.
  GPU_KEY_SEGMENT = 42,
  GPU_KEY_END = 64,
};

static inline uint64_t gpu_key_bits(uint64_t key, enum gpu_key_field field,
                                    enum gpu_key_field next_field) {
  return (key >> field) % (UINT64_C(1) << (next_field - field));
}

static inline enum gpu_access_kind gpu_site_kind(uint64_t site) {
  return (enum gpu_access_kind)gpu_key_bits(site, GPU_KEY_KIND, GPU_KEY_NUMBER);
}

static inline uint64_t gpu_site_bytes(uint64_t site) {
  return gpu_key_bits(site, GPU_KEY_BYTES, GPU_KEY_ACCESSES);
}

// Of a hash table with linear probing.
struct gpu_entry {
  uint64_t key; // 0 if the entry is unused.
  uint64_t count;
};

// On the CPU device, a count that one compute unit has not yet added to an entry.
struct gpu_unit_line {
  uint64_t start, bytes; // Of the segment.
  struct gpu_entry entry;
};

// The last argument of a clone points to this. The counters of the kernel's plan follow it, and
// then what the offsets name. All of that is zero at the launch, but for the recent starts.
//
// Each segment ends where the next starts, and no buffer starts or ends inside one. The starts are
// the union of two sorted lists, each from 0 and followed by UINT64_MAX: the table, which launches
// share, and the recent starts, which the table lacks. A segment's number is its start's index in
// the table, or table_count more than its index in the recent starts.
struct gpu_slot {
  alignas(64) uint64_t table;
  uint64_t overflow; // Entries that are used when the slot's own are full.
  uint64_t bitmap;   // In a detail build, bits for the bytes that the launch has touched; or 0.
  uint32_t table_count, recent_count;
  uint32_t entry_mask, overflow_mask, stripe_mask, line_mask, offsets_mask;
  uint32_t recent_offset, entries_offset, lines_offset;
  uint32_t details_offset, faults_offset, offsets_offset;
  uint32_t one; // The runtime copies it to the host to learn that the launch has ended.

  // Set by the kernel.
  alignas(64) uint32_t has_opaque_access; // It did something unknown to unknown buffers.
  uint32_t has_overflow, has_lost_counts;
};

// The rest is for -fgpu-memprof-detail. There are no recent starts then, and the table's starts are
// followed by an extent for each segment.

// Of the buffer that holds a segment. A buffer's row is its first segment; 0 stands for no buffer.
struct gpu_extent {
  uint64_t row;
  uint64_t start, bytes;
  uint64_t outer_start, outer_bytes; // Of the allocation, where the row is a pool's sub-block.
  uint32_t is_freed, is_in_heap;
  uint32_t period;      // By which to fold its offsets, for a site that knows no better.
  uint32_t bitmap_word; // Where its bits start, counted from 1; 0 if it has none.
};

// Shared memory has no addresses that all groups agree on, so each variable gets one from here on.
#define GPU_SHARED_ADDRESSES (UINT64_C(1) << 62)

// What an entry counts. In a detail build this takes the place of the key's stripe.
enum gpu_metric {
  GPU_RUNS,
  GPU_STEPS, // These five are as in prof_site_counts.
  GPU_IDEAL_STEPS,
  GPU_STRIDES,
  GPU_STRIDE_BYTES,
  GPU_STRIDE_SQUARES,
  GPU_FIRST_READ_BYTES, // Read before the launch had touched them.
};

// The slot has a second table of entries, which count accesses by offset. It may lose some. Their
// keys have a site's bytes, accesses and kind, a row in place of the segment, and these.
enum { GPU_OFFSET_BITS = 11, GPU_MOST_PERIOD_BYTES = 1 << GPU_OFFSET_BITS };
enum {
  GPU_KEY_OFFSET = GPU_KEY_NUMBER,
  GPU_KEY_PERIOD_LESS_ONE = GPU_KEY_OFFSET + GPU_OFFSET_BITS
};

enum { GPU_HEAT_BINS = 32, GPU_MEMORY_SEGMENT_BYTES = 64 };
struct gpu_detail {
  uint64_t distinct_bytes;
  // The sum of gpu_address_hash(end) - gpu_address_hash(start) over all writes.
  uint64_t write_hash_sum;
  uint64_t heat[GPU_HEAT_BINS];
};

// Where one write ends and the next starts, the two hashes cancel. So if the writes cover a range
// exactly once, their sum is hash(end) - hash(start) of that range.
static inline uint64_t gpu_address_hash(uint64_t address) {
  uint64_t mixed = (address ^ address >> 31) * 0x9e3779b97f4a7c15;
  mixed = (mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9;
  return mixed ^ mixed >> 32;
}

enum { GPU_MAX_FAULTS = 32, GPU_LOCATION_BYTES = 200 };
struct gpu_fault {
  uint64_t key; // 0 if this entry is unused.
  uint64_t count, row, kind, address, bytes, is_after_free;
  char source_location[GPU_LOCATION_BYTES];
};
