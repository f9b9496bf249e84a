// Writes version 4 of the layout in llvm/ProfileData/MemProfData.inc, which LLVM 19 and 22 both read:
// a header, and then the segments, the MIBs and the stacks, each after its count.
#include "format/memprof_raw.h"

enum { RAW_VERSION = 4, WORD_BYTES = 8 };

struct raw_header {
  char magic[8];
  uint64_t version, bytes, segments_at, mibs_at, stacks_at;
};

struct __attribute__((packed)) narrow_range {
  uint64_t total;
  uint32_t min, max;
};

struct __attribute__((packed)) raw_mib {
  uint64_t id;
  uint32_t blocks;
  struct prof_range accesses;
  struct narrow_range size;
  uint32_t alloc_ms, free_ms;
  struct narrow_range lifetime_ms;
  uint32_t alloc_cpu, free_cpu, migrated, lifetime_overlaps, same_alloc_cpu, same_dealloc_cpu;
  uint64_t data_type;
  struct narrow_range access_density, lifetime_density;
  uint32_t histogram_length;
  uint64_t histogram_pointer; // Readers ignore it; the entries follow.
};
_Static_assert(sizeof(struct raw_mib) == 8 + 144 && sizeof(struct raw_segment) == 64,
               "LLVM's layout");

static size_t histogram_length(const struct prof_mib *mib, struct raw_offsets offsets) {
  if (!offsets.count || mib->size.max > LARGEST_HISTOGRAM_BYTES)
    return 0;
  for (const struct prof_offset_counts *row = offsets.rows; row < offsets.rows + offsets.count;
       row++)
    if (row->offset >= mib->size.max || (row->period && row->period < mib->size.max))
      return 0;
  return (mib->size.max + WORD_BYTES - 1) / WORD_BYTES;
}

const struct histogram *histogram_of(const struct prof_mib *mib, struct raw_offsets offsets) {
  static struct histogram histogram;
  histogram.length = histogram_length(mib, offsets);
  for (size_t i = 0; i < histogram.length; i++)
    histogram.entries[i] = 0;
  for (size_t i = 0; histogram.length && i < offsets.count; i++)
    histogram.entries[offsets.rows[i].offset / WORD_BYTES] +=
        offsets.rows[i].reads + offsets.rows[i].writes;
  return &histogram;
}

static uint32_t narrow(uint64_t value) {
  return value < UINT32_MAX ? value : UINT32_MAX;
}

static struct narrow_range narrowed(struct prof_range range) {
  return (struct narrow_range){range.total, narrow(range.min), narrow(range.max)};
}

static void write_mib(const struct raw_context *context, raw_sink put, void *sink) {
  const struct prof_mib *mib = &context->mib;
  const struct histogram *histogram = histogram_of(mib, context->offsets);
  struct raw_mib raw = {.id = context->id,
                        .blocks = narrow(mib->blocks),
                        .accesses = mib->accesses,
                        .size = narrowed(mib->size),
                        .alloc_ms = narrow(context->first_alloc_ms),
                        .free_ms = narrow(context->last_free_ms),
                        .lifetime_ms = narrowed(mib->lifetime_ms),
                        .migrated = narrow(mib->migrated),
                        .lifetime_overlaps = narrow(mib->lifetime_overlaps),
                        .same_alloc_cpu = narrow(mib->same_alloc_cpu),
                        .same_dealloc_cpu = narrow(mib->same_dealloc_cpu),
                        .access_density = narrowed(mib->access_density),
                        .lifetime_density = narrowed(mib->lifetime_density),
                        .histogram_length = histogram->length};
  put(&raw, sizeof raw, sink);
  put(histogram->entries, histogram->length * WORD_BYTES, sink);
}

static struct raw_header header_of(const struct raw_profile *profile) {
  uint64_t mib_bytes = WORD_BYTES, stack_bytes = WORD_BYTES;
  for (size_t i = 0; i < profile->context_count; i++) {
    const struct raw_context *context = &profile->contexts[i];
    mib_bytes +=
        sizeof(struct raw_mib) + histogram_length(&context->mib, context->offsets) * WORD_BYTES;
    stack_bytes += (2 + context->addresses) * WORD_BYTES;
  }
  struct raw_header header = {
      {'\x81', 'r', 'f', 'o', 'r', 'p', 'm', '\xff'}, RAW_VERSION, .segments_at = sizeof header};
  header.mibs_at =
      header.segments_at + WORD_BYTES + profile->segment_count * sizeof(struct raw_segment);
  header.stacks_at = header.mibs_at + mib_bytes;
  header.bytes = header.stacks_at + stack_bytes;
  return header;
}

void raw_profile_write(const struct raw_profile *profile, raw_sink put, void *sink) {
  struct raw_header header = header_of(profile);
  put(&header, sizeof header, sink);
  put(&(uint64_t){profile->segment_count}, WORD_BYTES, sink);
  for (size_t i = 0; i < profile->segment_count; i++)
    put(&profile->segments[i], sizeof(struct raw_segment), sink);
  put(&(uint64_t){profile->context_count}, WORD_BYTES, sink);
  for (size_t i = 0; i < profile->context_count; i++)
    write_mib(&profile->contexts[i], put, sink);
  put(&(uint64_t){profile->context_count}, WORD_BYTES, sink);
  for (size_t i = 0; i < profile->context_count; i++) {
    const struct raw_context *context = &profile->contexts[i];
    put((uint64_t[]){context->id, context->addresses}, 2 * sizeof(uint64_t), sink);
    if (context->addresses)
      put(profile->addresses + context->first_address, context->addresses * WORD_BYTES, sink);
  }
}
