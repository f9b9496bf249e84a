// Lays out a launch's slot, sends it and fetches it.
#include "gpu/counters/slot.h"

#include "base/internal_alloc.h"
#include "gpu/common/gpu_lock.h"

#include <string.h>

// The flag has the first cache line of the area.
enum { FLAG_BYTES = CACHE_LINE_BYTES };

static uint64_t power_of_two_from(uint64_t least) {
  return least <= 1 ? 1 : UINT64_C(1) << (64 - __builtin_clzll(least - 1));
}

static uint64_t clamp(uint64_t value, uint64_t least, uint64_t most) {
  return min_u64(max_u64(value, least), most);
}

static volatile uint32_t *flag_of(const struct slot *slot) {
  return (uint32_t *)slot->area->on_host;
}

void *slot_address(const struct slot *slot) {
  return slot->area->on_device + FLAG_BYTES;
}

const struct gpu_slot *slot_contents(const struct slot *slot) {
  return (struct gpu_slot *)(slot->area->on_host + FLAG_BYTES);
}

static size_t overflow_bytes(const struct slot *slot) {
  return (slot->header.overflow_mask + (size_t)1) * sizeof(struct gpu_entry);
}

size_t slot_held_bytes(const struct slot *slot) {
  return ((size_t)1 << slot->area->class) + (slot->overflow ? overflow_bytes(slot) : 0);
}

static void release_table(struct device *device, struct device_table *table) {
  if (!table)
    return;
  table->references--;
  if (table->references)
    return;
  segment_table_release(table->segments);
  area_give_back(device, table->area);
  internal_free(table, sizeof *table);
}

void slots_forget_table(struct device *device) {
  release_table(device, device->table);
  device->table = NULL;
}

// Takes over a reference to `segments`, and returns one to their copy on the device. The copy is
// whole on return, since launches in other streams will use it too.
static struct device_table *send_table(struct device *device, struct segment_table *segments) {
  struct device_table *table = internal_alloc(sizeof *table);
  struct area *area = table ? area_take(device, segments->bytes) : NULL;
  bool is_sent = false;
  if (area) {
    area->is_zero = false;
    memcpy(area->on_host, segments->starts, segments->bytes);
    is_sent =
        device_copy(device, area->on_device, area->on_host, segments->bytes, API_HOST_TO_DEVICE);
  }
  guarded_lock(&gpu_lock);
  if (is_sent) {
    *table = (struct device_table){2, segments, area};
    slots_forget_table(device);
    device->table = table;
  } else {
    segment_table_release(segments);
    area_give_back(device, area);
    internal_free(table, sizeof *table);
  }
  guarded_unlock(&gpu_lock);
  return is_sent ? table : NULL;
}

// Gives the slot its table, and copies the recent starts to `recent`.
static bool take_table(struct slot *slot, bool needs_extents, uint64_t *recent) {
  guarded_lock(&gpu_lock);
  struct segments now = segments_now(needs_extents);
  struct device_table *sent = slot->device->table;
  bool is_sent = sent && sent->segments == now.table;
  if (is_sent)
    sent->references++;
  else if (now.table)
    now.table->references++;
  memcpy(recent, now.recent, (now.recent_count + 1) * sizeof *recent);
  guarded_unlock(&gpu_lock);
  if (!now.table)
    return false;
  slot->table = is_sent ? sent : send_table(slot->device, now.table);
  if (!slot->table)
    return false;
  slot->header.table = (uintptr_t)slot->table->area->on_device;
  slot->header.table_count = now.table->count;
  slot->header.recent_count = now.recent_count;
  return now.table->count + now.recent_count < UINT64_C(1) << (GPU_KEY_END - GPU_KEY_SEGMENT);
}

// Returns the offset of the next `bytes` bytes.
static uint32_t append(struct slot *slot, size_t bytes) {
  size_t offset = slot->bytes;
  slot->bytes += round_up(bytes, CACHE_LINE_BYTES);
  return offset;
}

// The slot's own entries are copied with each launch, so they do not grow with the buffers. The
// overflow does, and is copied only if it was used.
static void lay_out_lookups(struct slot *slot, uint64_t features, uint64_t sites, uint64_t groups) {
  enum {
    MOST_STRIPES = 1 << (GPU_KEY_SEGMENT - GPU_KEY_STRIPE),
    STRIPED_ENTRIES = 256,
    FEWEST_ENTRIES = 64,
    MOST_ENTRIES = 4096,
    MOST_LINES = 64,
    KEYS_OF_A_RANGE = GPU_RANGE_STEP_BYTES,
    KEYS_FOR_EACH_SEGMENT = 8,
    OTHER_KEYS = 1 << 15,
    OFFSETS_FOR_EACH_SITE = 512,
    MOST_OFFSETS = 8192,
  };
  struct gpu_slot *header = &slot->header;
  bool has_lines = features & GPU_FOR_CPU_DEVICE;
  uint64_t metrics = features & GPU_DETAIL ? MOST_STRIPES : 1;
  uint64_t stripes =
      has_lines || features & GPU_DETAIL
          ? 1
          : power_of_two_from(clamp(STRIPED_ENTRIES / sites, 1, min_u64(groups, MOST_STRIPES)));
  uint64_t entries =
      power_of_two_from(clamp(4 * sites * stripes * metrics, FEWEST_ENTRIES, MOST_ENTRIES));
  uint64_t segments = header->table_count + header->recent_count;
  uint64_t keys = min_u64(segments * (sites + 1) + sites * KEYS_OF_A_RANGE,
                          segments * KEYS_FOR_EACH_SEGMENT + OTHER_KEYS);
  keys *= metrics;
  header->stripe_mask = stripes - 1;
  header->entry_mask = entries - 1;
  header->overflow_mask = power_of_two_from(keys + keys / 4) - 1;
  header->line_mask = power_of_two_from(clamp(sites, 2, MOST_LINES)) - 1;
  slot->line_count = has_lines ? slot->device->unit_count * (header->line_mask + (size_t)1) : 0;

  header->recent_offset = append(slot, (header->recent_count + 1) * sizeof(uint64_t));
  header->entries_offset = append(slot, entries * sizeof(struct gpu_entry));
  header->lines_offset = append(slot, slot->line_count * sizeof(struct gpu_unit_line));
  if (features & GPU_DETAIL) {
    uint64_t offsets = power_of_two_from(min_u64(sites * OFFSETS_FOR_EACH_SITE, MOST_OFFSETS));
    header->offsets_mask = offsets - 1;
    header->offsets_offset = append(slot, offsets * sizeof(struct gpu_entry));
    header->faults_offset = append(slot, GPU_MAX_FAULTS * sizeof(struct gpu_fault));
    header->details_offset = append(slot, header->table_count * sizeof(struct gpu_detail));
  }
}

static bool take_overflow(struct slot *slot) {
  slot->overflow = area_take(slot->device, overflow_bytes(slot));
  if (!slot->overflow)
    return false;
  slot->header.overflow = (uintptr_t)slot->overflow->on_device;
  if (slot->overflow->is_zero)
    return true;
  slot->overflow->is_zero = !slot->device->api->calls.set(
      slot->overflow->on_device, 0, (size_t)1 << slot->overflow->class, slot->stream);
  return slot->overflow->is_zero;
}

static void take_bitmap(struct slot *slot) {
  size_t bytes = slot->table->segments->bitmap_words * sizeof(uint64_t);
  slot->bitmap = bytes ? bitmap_take(slot->device, bytes, slot->stream) : NULL;
  slot->header.bitmap = slot->bitmap ? (uintptr_t)slot->bitmap->area->on_device : 0;
}

static size_t row_bytes(const struct gpu_plan *plan, int unit_count) {
  uint64_t words = plan->features & GPU_FOR_CPU_DEVICE ? unit_count * plan->word_stride
                                                       : plan->row_count * plan->row_stride;
  return words * sizeof(uint64_t);
}

static bool fill_and_send(struct slot *slot, const struct gpu_plan *plan, struct slot_needs needs) {
  uint64_t sites = needs.sites;
  uint64_t recent[MOST_RECENT_STARTS + 1];
  append(slot, sizeof slot->header + row_bytes(plan, slot->device->unit_count));
  if (sites) {
    if (!take_table(slot, plan->features & GPU_DETAIL, recent))
      return false;
    lay_out_lookups(slot, plan->features, sites, needs.groups);
    if (slot->bytes > UINT32_MAX || !take_overflow(slot))
      return false;
    if (plan->features & GPU_DETAIL && needs.is_in_order)
      take_bitmap(slot);
  }
  slot->area = area_take(slot->device, FLAG_BYTES + slot->bytes);
  if (!slot->area)
    return false;
  slot->area->is_zero = false;
  char *contents = slot->area->on_host + FLAG_BYTES;
  memset(slot->area->on_host, 0, FLAG_BYTES + slot->bytes);
  memcpy(contents, &slot->header, sizeof slot->header);
  if (sites)
    memcpy(contents + slot->header.recent_offset, recent,
           (slot->header.recent_count + 1) * sizeof *recent);
  return !slot->device->api->calls.copy(slot_address(slot), contents, slot->bytes,
                                        API_HOST_TO_DEVICE, slot->stream);
}

struct slot *slot_send(struct device *device, const struct plan *plan, struct slot_needs needs,
                       void *stream) {
  struct slot *slot = internal_alloc(sizeof *slot);
  if (!slot)
    return NULL;
  *slot = (struct slot){.header = {.one = 1}, .device = device, .stream = stream};
  slot->thread = stream == API_PER_THREAD_STREAM ? &reentrancy : NULL;
  if (fill_and_send(slot, &plan->header, needs))
    return slot;
  guarded_lock(&gpu_lock);
  if (slot->overflow)
    slot_abandon(slot);
  else
    slot_release(slot);
  guarded_unlock(&gpu_lock);
  return NULL;
}

static void adopt_abandoned(struct slot *slot) {
  guarded_lock(&gpu_lock);
  for (struct slot **link = &slot->device->abandoned; *link;) {
    struct slot *other = *link;
    if (other->stream == slot->stream && other->thread == slot->thread) {
      *link = other->abandoned;
      other->abandoned = slot->abandoned;
      slot->abandoned = other;
    } else {
      link = &other->abandoned;
    }
  }
  guarded_unlock(&gpu_lock);
}

bool slot_fetch(struct slot *slot) {
  const struct api_calls *calls = &slot->device->api->calls;
  if (slot->device->abandoned)
    adopt_abandoned(slot);
  char *address = slot_address(slot);
  return !calls->copy((void *)slot_contents(slot), address, slot->bytes, API_DEVICE_TO_HOST,
                      slot->stream) &&
         !calls->copy((void *)flag_of(slot), address + offsetof(struct gpu_slot, one),
                      sizeof(uint32_t), API_DEVICE_TO_HOST, slot->stream);
}

bool slot_has_arrived(const struct slot *slot) {
  return __atomic_load_n(flag_of(slot), __ATOMIC_ACQUIRE);
}

bool slot_fetch_overflow(struct slot *slot) {
  return device_copy(slot->device, slot->overflow->on_host, slot->overflow->on_device,
                     overflow_bytes(slot), API_DEVICE_TO_HOST);
}

void slot_release(struct slot *slot) {
  while (slot) {
    struct slot *next = slot->abandoned;
    if (slot->overflow && slot->area && slot_contents(slot)->has_overflow)
      slot->overflow->is_zero = false;
    if (slot->bitmap)
      slot->bitmap->users--;
    area_give_back(slot->device, slot->overflow);
    area_give_back(slot->device, slot->area);
    release_table(slot->device, slot->table);
    internal_free(slot, sizeof *slot);
    slot = next;
  }
}

void slot_abandon(struct slot *slot) {
  release_table(slot->device, slot->table);
  slot->table = NULL;
  slot->abandoned = slot->device->abandoned;
  slot->device->abandoned = slot;
}

void slot_give_up(struct slot *slot) {
  internal_free(slot, sizeof *slot);
}
