// Makes and widens each thread's offset_counts, and adds runs of accesses to them.
#include "host/offset_counts.h"

#include "base/atomic_list.h"
#include "base/fold.h"
#include "base/log.h"
#include "base/os.h"
#include "heap/thread_state.h"
#include "stacks/modules.h"
#include "stats/access_sites.h"

#include <errno.h>

enum {
  MOST_EXACT_OFFSETS = 256,
  MOST_FOLDED_CELLS = 512,
  MOST_PERIOD_BYTES = 2048,
  FOLDED_STEP_BITS = 24,
  FIRST_ENTRIES = 256,
};

static void add_part_to_heat(uint64_t *heat, uint64_t offset, const struct offset_run *run) {
  for (uint64_t left = run->count; left;) {
    uint64_t bin = heat_bin(offset, run->block_bytes);
    uint64_t bin_end = ((bin + 1) * run->block_bytes + PROF_HEAT_BINS - 1) / PROF_HEAT_BINS;
    bool stays = offset + (left - 1) * run->stride < bin_end || bin + 1 == PROF_HEAT_BINS;
    uint64_t count = stays ? left : (bin_end - offset - 1) / run->stride + 1;
    counter_add(&heat[bin], count);
    left -= count;
    offset += count * run->stride;
  }
}

void add_run_to_heat(struct offset_counts *counts, const struct offset_run *run) {
  for (size_t i = 0; i < counts->part_count; i++)
    add_part_to_heat(counts->detail->heat, run->offset + counts->parts[i].offset, run);
}

void note_span(struct offset_counts *counts, const struct offset_run *run) {
  uint64_t span = gcd_u64(run->count * run->stride, counts->span_bytes);
  counts->span_bytes = run->stride == counts->step_bytes && span > run->stride ? span : 1;
}

uint64_t add_rounds_to_cells(struct offset_counts *counts, uint64_t index, uint64_t stride,
                             uint64_t count) {
  uint64_t round = counts->length / gcd_u64(counts->length, stride);
  add_to_cells(counts, index, stride, round, count / round);
  return count % round;
}

// Offsets from `first` to `last`, `step` apart. A single offset has a step of 0.
struct offsets {
  uint64_t first, last, step;
};

static struct offsets with_offset(struct offsets all, uint64_t offset) {
  uint64_t distance = max_u64(all.first, offset) - min_u64(all.first, offset);
  return (struct offsets){min_u64(all.first, offset), max_u64(all.last, offset),
                          gcd_u64(all.step, distance)};
}

static struct offsets offsets_of(const struct offset_run *run, const struct offset_counts *old) {
  struct offsets all = {run->offset, run->offset + (run->count - 1) * run->stride,
                        run->count > 1 ? run->stride : 0};
  if (old && (old->length > 1 || old->is_folded))
    all.step = gcd_u64(all.step, old->step_bytes);
  for (uint64_t i = 0; old && i < old->length; i++)
    if (old->cells[i])
      all = with_offset(all, old->origin + i * old->step_bytes);
  return all;
}

// Newton's method doubles the number of right bits in each round, from 3.
static uint64_t inverse_of_odd(uint64_t odd) {
  uint64_t inverse = odd;
  while (odd * inverse != 1)
    inverse *= 2 - odd * inverse;
  return inverse;
}

// There is room for as many offsets again, on the side where the last one missed.
static struct offset_counts plan_cells(const struct offset_run *run,
                                       const struct offset_counts *old) {
  struct offsets all = offsets_of(run, old);
  uint64_t step = max_u64(all.step, 1), needed = (all.last - all.first) / step + 1;
  struct offset_counts model = {.origin = all.first, .length = 1};
  if (needed > MOST_EXACT_OFFSETS || (old && old->is_folded)) {
    if (step >> FOLDED_STEP_BITS)
      step = gcd_u64(step, UINT64_C(1) << (FOLDED_STEP_BITS - 1));
    model.is_folded = true;
    model.origin = all.first % step;
    model.length = fold_period(run->block_bytes / gcd_u64(run->block_bytes, step),
                               min_u64(MOST_PERIOD_BYTES / step, MOST_FOLDED_CELLS));
    model.length_reciprocal = UINT64_MAX / model.length + 1;
  } else if (needed > 1) {
    model.length = 2 * needed;
    if (old && run->offset < old->origin)
      model.origin -= min_u64(needed, all.first / step) * step;
  }
  model.step_bytes = step;
  model.shift = __builtin_ctzll(step);
  model.inverse = inverse_of_odd(step >> model.shift);
  return model;
}

// This may run in a signal handler while the interrupted code reads the old array, so that is not
// freed.
static bool make_room_for_detail(struct array *details, uint64_t context_id) {
  if (context_id < details->count)
    return true;
  struct array grown = {0};
  struct access_detail **items = array_grow(&grown, sizeof *items, 2 * context_id + 1);
  if (!items)
    return false;
  for (size_t i = 0; i < details->count; i++)
    items[i] = ((struct access_detail **)details->items)[i];
  *details = grown;
  return true;
}

static struct access_detail *detail_for(struct thread_state *thread, struct context *context) {
  if (!make_room_for_detail(&thread->details, context->id))
    return NULL;
  struct access_detail **own = (struct access_detail **)thread->details.items + context->id;
  if (*own)
    return *own;
  struct context_extras *extras = context_extras(context);
  *own = extras ? internal_alloc(sizeof **own) : NULL;
  if (*own)
    ATOMIC_LIST_PUSH(&extras->details, *own, next);
  return *own;
}

static size_t table_bytes(uint64_t mask) {
  return sizeof(struct counts_table) + (mask + 1) * sizeof(void *);
}

// At most a quarter is in use, so that few searches go past their first entry.
static bool make_room_in_table(struct thread_state *thread) {
  const struct counts_table *old = thread->counts_table;
  if (old && 4 * old->count < old->mask)
    return true;
  uint64_t mask = old ? 2 * old->mask + 1 : FIRST_ENTRIES - 1;
  struct counts_table *table = internal_alloc(table_bytes(mask));
  if (!table)
    return false;
  table->mask = mask;
  for (uint64_t i = 0; old && i <= old->mask; i++) {
    struct offset_counts *counts = old->entries[i];
    if (counts)
      *counts_entry(table, counts->call, counts->owner) = counts;
    table->count += counts != NULL;
  }
  thread->counts_table = table;
  return true;
}

static struct access_part *keep_parts(const struct call_parts *call) {
  struct access_part *parts = internal_alloc(call->count * sizeof *parts);
  for (size_t i = 0; parts && i < call->count; i++) {
    parts[i] = call->parts[i];
    // Inside the guard no lock can be taken, and the next checkpoint numbers the site.
    parts[i].site = guard_is_held() ? 0 : access_site_on_host(parts[i].return_address);
  }
  return parts;
}

static struct offset_counts *new_counts(const struct call_parts *call, const struct offset_run *run,
                                        const struct offset_counts *old) {
  struct offset_counts model = plan_cells(run, old);
  model.call = call->call;
  model.part_count = call->count;
  model.parts = old ? old->parts : keep_parts(call);
  for (size_t i = 0; i < call->count; i++) {
    model.last_part_offset = max_u64(model.last_part_offset, call->parts[i].offset);
    model.has_writes |= call->parts[i].kinds & ABI_WRITE;
  }
  struct offset_counts *counts = model.parts ? internal_alloc(offset_counts_bytes(&model)) : NULL;
  if (counts)
    *counts = model;
  return counts;
}

static struct offset_counts *add_counts(struct context *context, uint64_t owner,
                                        const struct call_parts *call,
                                        const struct offset_run *run) {
  struct thread_state *thread = thread_state_acquire();
  struct access_detail *detail = thread ? detail_for(thread, context) : NULL;
  if (!detail || !make_room_in_table(thread))
    return NULL;
  if (is_for_another_size(*counts_entry(thread->counts_table, call->call, owner), run->block_bytes))
    owner |= OTHER_SIZES;
  struct offset_counts **entry = counts_entry(thread->counts_table, call->call, owner);
  struct offset_counts *counts = new_counts(call, run, *entry);
  if (!counts)
    return NULL;
  counts->owner = owner;
  counts->block_bytes = counts->is_folded || owner & OTHER_SIZES ? 0 : run->block_bytes;
  counts->detail = detail;
  counts->next = detail->first_counts;
  detail->first_counts = counts;
  thread->counts_table->count += !*entry;
  *entry = counts;
  return counts;
}

static bool add_run(struct offset_counts *counts, const struct offset_run *run) {
  if (!counts || !add_run_to_cells(counts, run))
    return false;
  if (!counts->block_bytes)
    add_run_to_heat(counts, run);
  return true;
}

void counts_add_slowly(struct context *context, uint64_t owner, const struct call_parts *call,
                       const struct offset_run *run) {
  struct counts_table *table = current_thread_state ? current_thread_state->counts_table : NULL;
  if (table && add_run(find_counts(table, call->call, owner, run->block_bytes), run))
    return;
  int saved_errno = errno;
  uint64_t mask = signals_block();
  struct offset_counts *counts = add_counts(context, owner, call, run);
  signals_restore(mask);
  if (!add_run(counts, run))
    WARN_ONCE("out of memory for detail: some host traffic is missing; raise `ulimit -v`");
  errno = saved_errno;
}

// The entries stay, since their threads may be reading them, but no search finds them any more.
void counts_forget_calls(void) {
  for (struct thread_state *thread = first_thread_state(); thread; thread = thread->next) {
    const struct counts_table *table = thread->counts_table;
    for (uint64_t i = 0; table && i <= table->mask; i++)
      if (table->entries[i] && !module_key(table->entries[i]->parts->return_address))
        table->entries[i]->owner = UINT64_MAX;
  }
}
