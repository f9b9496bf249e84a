// Makes and widens each thread's offset_counts, and adds runs of accesses to them.
#include "host/offset_counts.h"

#include "base/atomic_list.h"
#include "base/fold.h"
#include "base/fork.h"
#include "base/log.h"
#include "base/os.h"
#include "format/memprof_raw.h"
#include "heap/thread_state.h"
#include "options/options.h"
#include "stacks/modules.h"
#include "stats/access_sites.h"

#include <errno.h>

enum {
  MOST_EXACT_OFFSETS = 256,
  MOST_FOLDED_CELLS = 512,
  MOST_PERIOD_BYTES = 2048,
  FOLDED_STEP_BITS = 24,
  FIRST_BUCKETS = 1024,
  BIN_SHIFT = 58,
  SCALED_BYTES = 512 << 20,
};

static union {
  struct counts_table table;
  char room[sizeof(struct counts_table) + sizeof(void *)];
} empty;
THREAD_LOCAL struct counts_table *own_counts_table = &empty.table;

static void forget_own_table(void) {
  own_counts_table = &empty.table;
}
RUN_IN_CHILD(forget_own_table);

// An offset times 2^63 / size has the bin in its top bits. That is exact up to SCALED_BYTES.
static void add_turns_to_heat(uint64_t *heat, uint64_t offset, const struct offset_run *run) {
  _Static_assert(PROF_HEAT_BINS == 1 << (63 - BIN_SHIFT), "the scale is 2^63 over the size");
  uint64_t scale = (UINT64_C(1) << 63) / run->block_bytes + 1;
  for (uint64_t left = run->count, at = offset * scale; left; left--, at += run->stride * scale)
    counter_add(&heat[(at >> BIN_SHIFT) % PROF_HEAT_BINS], 1);
}

static void add_bins_to_heat(uint64_t *heat, uint64_t offset, const struct offset_run *run) {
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

void add_run_to_heat(struct offset_counts *counts, struct offset_run run) {
  uint64_t *heat = counts->detail->heat, bin = heat_bin(run.offset, run.block_bytes);
  uint64_t last = run.offset + (run.count - 1) * run.stride + counts->extent_bytes - 1;
  if (last * PROF_HEAT_BINS < (bin + 1) * run.block_bytes) {
    counter_add(&heat[bin], run.count * counts->part_count);
    return;
  }
  bool is_short = run.count <= 2 * PROF_HEAT_BINS && run.block_bytes <= SCALED_BYTES;
  for (size_t i = 0; i < counts->part_count; i++)
    (is_short ? add_turns_to_heat : add_bins_to_heat)(heat, run.offset + counts->parts[i].offset,
                                                      &run);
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
  bool is_for_histogram = options_ask_for_dumps() && run->block_bytes <= LARGEST_HISTOGRAM_BYTES;
  if (needed > (is_for_histogram ? LARGEST_HISTOGRAM_BYTES : MOST_EXACT_OFFSETS) ||
      (old && old->is_folded)) {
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

static void add_to_table(struct counts_table *table, struct offset_counts *counts) {
  struct offset_counts **bucket = counts_bucket(table, counts->call, counts->owner);
  counts->next_in_bucket = *bucket;
  *bucket = counts;
  table->count++;
}

static void remove_from_table(struct counts_table *table, const struct offset_counts *counts) {
  struct offset_counts **link = counts_bucket(table, counts->call, counts->owner);
  while (*link && *link != counts)
    link = &(*link)->next_in_bucket;
  if (*link) {
    *link = counts->next_in_bucket;
    table->count--;
  }
}

// There are at least twice as many buckets as counts, so that most searches end at their first.
static bool make_room_in_table(struct thread_state *thread) {
  const struct counts_table *old = thread->counts_table;
  if (old && 2 * old->count < old->mask)
    return true;
  uint64_t mask = old ? 2 * old->mask + 1 : FIRST_BUCKETS - 1;
  struct counts_table *table = internal_alloc(table_bytes(mask));
  if (!table)
    return false;
  table->mask = mask;
  for (uint64_t i = 0; old && i <= old->mask; i++) {
    for (struct offset_counts *counts = old->buckets[i], *next; counts; counts = next) {
      next = counts->next_in_bucket;
      add_to_table(table, counts);
    }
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

// Drops the spare cells of accesses that would leave the block. Only in a pool's block can the run
// itself do that.
static void limit_to_block(struct offset_counts *model, const struct offset_run *run) {
  uint64_t last = max_u64(run->block_bytes - min_u64(run->block_bytes, model->extent_bytes),
                          run->offset + (run->count - 1) * run->stride);
  model->length = min_u64(model->length, (last - model->origin) / model->step_bytes + 1);
  model->block_bytes = run->block_bytes;
}

static struct offset_counts *new_counts(const struct call_parts *call, const struct offset_run *run,
                                        const struct offset_counts *old) {
  struct offset_counts model = plan_cells(run, old);
  model.call = call->call;
  model.part_count = call->count;
  model.parts = old ? old->parts : keep_parts(call);
  for (size_t i = 0; i < call->count; i++) {
    model.extent_bytes = max_u64(model.extent_bytes, call->parts[i].offset + call->parts[i].bytes);
    model.has_writes |= call->parts[i].kinds & ABI_WRITE;
  }
  model.block_bytes = ANY_SIZE;
  if (!model.is_folded && (!old || old->block_bytes == run->block_bytes))
    limit_to_block(&model, run);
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
  struct counts_table *table = own_counts_table = thread->counts_table;
  const struct offset_counts *old = find_counts(table, call->call, owner);
  struct offset_counts *counts = new_counts(call, run, old);
  if (!counts)
    return NULL;
  counts->owner = owner;
  counts->detail = detail;
  counts->next = detail->first_counts;
  detail->first_counts = counts;
  if (old)
    remove_from_table(table, old);
  add_to_table(table, counts);
  return counts;
}

static bool add_run(struct offset_counts *counts, const struct offset_run *run) {
  return counts && add_run_to_counts(counts, run);
}

void counts_add_slowly(struct context *context, uint64_t owner, const struct call_parts *call,
                       const struct offset_run *run) {
  // The table may be that of an ended thread, or may have grown in a signal handler.
  if (current_thread_state && current_thread_state->counts_table)
    own_counts_table = current_thread_state->counts_table;
  if (add_run(find_counts(own_counts_table, call->call, owner), run))
    return;
  int saved_errno = errno;
  uint64_t mask = signals_block();
  struct offset_counts *counts = add_counts(context, owner, call, run);
  signals_restore(mask);
  if (!add_run(counts, run))
    WARN_ONCE("out of memory for detail: some host traffic is missing; raise `ulimit -v`");
  errno = saved_errno;
}

// The counts stay in their tables, since threads may be reading them, but no search finds them.
void counts_forget_calls(void) {
  FOR_EACH_CONTEXT (context)
    for (struct access_detail *detail = context->extras->details; detail; detail = detail->next)
      for (struct offset_counts *counts = detail->first_counts; counts; counts = counts->next)
        if (!module_key(counts->parts->return_address))
          counts->owner = UINT64_MAX;
}
