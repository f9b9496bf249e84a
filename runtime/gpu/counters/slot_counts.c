// Reads the counts out of a slot that has come back.
#include "gpu/counters/slot_counts.h"

#include "base/address_space.h"
#include "gpu/counters/counts.h"

struct reading {
  const struct slot *slot;
  const char *contents;
  const struct buffer_view *view;
  struct sources *sources;
};

// A kernel may reach a block of the heap that it was not given, and which one is not known.
static struct buffer *buffer_hit(const struct reading *reading, uintptr_t address) {
  struct buffer *buffer = buffer_in_view(reading->view, address);
  if (!buffer && in_heap_zones(address))
    blocks_note_unknown_heap_use();
  return buffer;
}

static void add_rows(const struct reading *reading, const struct plan *plan) {
  const struct gpu_plan *header = &plan->header;
  const uint64_t *rows = (const void *)(reading->contents + sizeof(struct gpu_slot));
  uint64_t words = header->features & GPU_FOR_CPU_DEVICE
                       ? (uint64_t)reading->slot->device->unit_count
                       : header->row_words;
  for (uint64_t base = 0; base < header->base_count; base++) {
    uint64_t address = 0;
    for (uint64_t word = 0; word < words && !address; word++)
      address = rows[base * header->row_stride + word * header->word_stride];
    struct buffer *buffer = address ? buffer_hit(reading, address) : NULL;
    for (const struct gpu_traced_site *site = plan->sites;
         buffer && site < plan->sites + header->site_count; site++) {
      uint64_t count = 0;
      for (uint64_t word = 0; site->base == base && word < words; word++)
        count += rows[site->row * header->row_stride + word * header->word_stride];
      if (count)
        counts_add(buffer, reading->sources, site->site, count);
    }
  }
}

static struct buffer *buffer_of_segment(const struct reading *reading, uint64_t segment) {
  const struct gpu_slot *header = &reading->slot->header;
  const uint64_t *recent = (const void *)(reading->contents + header->recent_offset);
  if (segment < header->table_count)
    return buffer_hit(reading, reading->slot->table->segments->starts[segment]);
  segment -= header->table_count;
  return segment < header->recent_count ? buffer_hit(reading, recent[segment]) : NULL;
}

static void add_entry(const struct reading *reading, const struct gpu_entry *entry) {
  struct buffer *buffer =
      entry->count ? buffer_of_segment(reading, entry->key >> GPU_KEY_SEGMENT) : NULL;
  if (buffer && reading->slot->header.details_offset)
    counts_add_metric(buffer, reading->sources, *entry);
  else if (buffer)
    counts_add(buffer, reading->sources, entry->key, entry->count);
}

static void add_entries(const struct reading *reading, const void *entries, uint32_t mask) {
  for (size_t i = 0; i <= mask; i++)
    add_entry(reading, (const struct gpu_entry *)entries + i);
}

static void add_lookups(const struct reading *reading) {
  const struct slot *slot = reading->slot;
  add_entries(reading, reading->contents + slot->header.entries_offset, slot->header.entry_mask);
  const struct gpu_unit_line *lines = (const void *)(reading->contents + slot->header.lines_offset);
  for (size_t i = 0; i < slot->line_count; i++)
    add_entry(reading, &lines[i].entry);
  if (slot_contents(slot)->has_overflow)
    add_entries(reading, slot->overflow->on_host, slot->header.overflow_mask);
}

static void add_fault(const struct reading *reading, struct gpu_fault fault) {
  struct buffer *buffer = buffer_of_segment(reading, fault.row);
  if (!buffer)
    return;
  enum prof_fault_kind kind = fault.kind == GPU_READ ? PROF_INVALID_READ : PROF_INVALID_WRITE;
  fault.source_location[GPU_LOCATION_BYTES - 1] = '\0';
  block_device_fault(buffer->block, fault.is_after_free ? PROF_USE_AFTER_FREE : kind,
                     fault.source_location, (int64_t)(fault.address - buffer->range.start),
                     fault.bytes, fault.count);
  buffer->usage.flags |= PROF_USE_UNSEEN;
}

static bool has_heat(const struct gpu_detail *detail) {
  uint64_t any = 0;
  for (int bin = 0; bin < GPU_HEAT_BINS; bin++)
    any |= detail->heat[bin];
  return any;
}

// A short copy has several accesses, which lie one step apart.
static void add_offset(const struct reading *reading, struct gpu_entry entry) {
  struct buffer *buffer = buffer_of_segment(reading, entry.key >> GPU_KEY_SEGMENT);
  uint64_t offset = (entry.key >> GPU_KEY_OFFSET) % GPU_MOST_PERIOD_BYTES;
  uint64_t period = (entry.key >> GPU_KEY_PERIOD_LESS_ONE) % GPU_MOST_PERIOD_BYTES + 1;
  uint64_t bytes = gpu_site_bytes(entry.key);
  bool is_copy = gpu_key_bits(entry.key, GPU_KEY_ACCESSES, GPU_KEY_KIND) > 1;
  uint64_t step = is_copy ? GPU_RANGE_STEP_BYTES : bytes;
  enum gpu_access_kind kind = gpu_site_kind(entry.key);
  for (uint64_t done = 0; buffer && done < bytes; done += step)
    block_add_device_offset(
        buffer->block, (struct prof_offset_counts){
                           period < buffer->block->bytes ? period : 0, (offset + done) % period,
                           min_u64(step, bytes - done), kind == GPU_WRITE ? 0 : entry.count,
                           .writes = kind == GPU_READ ? 0 : entry.count});
}

static void add_details(const struct reading *reading) {
  const struct gpu_slot *header = &reading->slot->header;
  const struct gpu_detail *details = (const void *)(reading->contents + header->details_offset);
  const struct gpu_extent *extents =
      (const void *)(reading->slot->table->segments->starts + header->table_count + 1);
  for (size_t row = 1; row < header->table_count; row++) {
    struct buffer *buffer = has_heat(&details[row]) ? buffer_of_segment(reading, row) : NULL;
    if (buffer)
      counts_add_detail(buffer, &details[row], header->bitmap && extents[row].bitmap_word);
  }
  const struct gpu_entry *offsets = (const void *)(reading->contents + header->offsets_offset);
  for (size_t i = 0; i <= header->offsets_mask; i++)
    if (offsets[i].count)
      add_offset(reading, offsets[i]);
  const struct gpu_fault *faults = (const void *)(reading->contents + header->faults_offset);
  for (int i = 0; i < GPU_MAX_FAULTS; i++)
    if (faults[i].key)
      add_fault(reading, faults[i]);
}

enum prof_dispatch_state slot_add_counts(const struct slot *slot, const struct plan *plan,
                                         bool has_rows, const struct buffer_view *view) {
  const struct gpu_slot *contents = slot_contents(slot);
  struct reading reading = {slot, (const char *)contents, view, plan->sources};
  if (contents->has_lost_counts)
    return PROF_COUNTERS_LOST;
  if (has_rows)
    add_rows(&reading, plan);
  if (slot->table)
    add_lookups(&reading);
  if (slot->table && slot->header.details_offset)
    add_details(&reading);
  return contents->has_opaque_access ? PROF_OPAQUE_ACCESS : PROF_MEASURED;
}
