// Takes a block out of one context's figures and puts it into another's.
#include "stats/relabel.h"

#include "base/atomic_list.h"
#include "format/mib.h"
#include "stats/access_detail.h"

#include <string.h>

static void move_share_of_peak(struct context_stats *from, struct context_stats *to,
                               struct moved_block block) {
  enum prof_space space = from->context->space;
  // If nothing has changed since the peak, the live figures are those at it; see context_stats.
  bool is_unchanged = from->peak_number != space_peaks[space].number;
  bool is_saved = !is_unchanged && from->extras->blocks_at_peak &&
                  from->extras->bytes_at_peak >= block.live_bytes &&
                  block.born_ms <= space_peaks[space].time_ns / NS_PER_MS;
  stats_before_change(to, space);
  if (is_unchanged || is_saved) {
    to->extras->blocks_at_peak++;
    to->extras->bytes_at_peak += block.live_bytes;
  }
  if (is_saved) {
    from->extras->blocks_at_peak--;
    from->extras->bytes_at_peak -= block.live_bytes;
  }
}

static void move_transfers(struct transfers *from, struct transfers *to) {
  prof_traffic_add(&to->device, &from->device);
  to->copied_in += from->copied_in;
  to->copied_out += from->copied_out;
  to->freed_device_accesses += from->freed_device_accesses;
  site_rows_move(&from->rows, &to->rows);
  to->has_new_rows = true;
  *from = (struct transfers){.has_new_rows = true};
}

// The threads go on finding the old counts, so they are copied and cleared.
static void move_counts(struct offset_counts *counts, struct access_detail *to) {
  struct offset_counts *copy = internal_alloc(offset_counts_bytes(counts));
  if (!copy)
    return;
  memcpy(copy, counts, offset_counts_bytes(counts));
  memset(counts->cells, 0, counts->length * sizeof *counts->cells);
  copy->next = to->first_counts;
  to->first_counts = copy;
}

static void move_details(const struct context_extras *from, struct context_extras *to) {
  if (!from->details)
    return;
  if (!to->moved_detail) {
    to->moved_detail = internal_alloc(sizeof *to->moved_detail);
    if (!to->moved_detail)
      return;
    ATOMIC_LIST_PUSH(&to->details, to->moved_detail, next);
  }
  for (struct access_detail *detail = from->details; detail; detail = detail->next) {
    for (size_t bin = 0; bin < PROF_HEAT_BINS; bin++)
      to->moved_detail->heat[bin] += detail->heat[bin];
    memset(detail->heat, 0, sizeof detail->heat);
    for (struct offset_counts *counts = detail->first_counts; counts; counts = counts->next)
      move_counts(counts, to->moved_detail);
  }
}

// Reads, writes and copies are summed by context, so they can follow only a context's only block.
static void move_traffic(const struct context_stats *stats, struct context *to) {
  struct context *from = stats->context;
  const struct context_extras *extras = from->extras;
  if (stats->live_blocks == 1 && !stats_frees(stats) && from->first_stats == stats &&
      !stats->next) {
    if (extras->transfers)
      move_transfers(extras->transfers, to->extras->transfers);
    move_details(extras, context_extras(to));
  } else if (extras->transfers || extras->details) {
    uint8_t unknown = extras->transfers ? PROF_NO_DEVICE_COUNTS | PROF_HOST_COPIED : PROF_ESCAPED;
    from->flags |= unknown;
    to->flags |= unknown;
  }
}

// Makes all that a move needs. Returns the stats to move to, or NULL when there is no memory.
static struct context_stats *prepare_move(struct context_stats *from, const char *label) {
  struct context *context = context_with_label(from->context, label);
  if (!context || !context_extras(context) || !context_extras(from->context) ||
      (from->context->extras->transfers && !context_transfers(context)))
    return NULL;
  struct context_stats *to = stats_of_context(from->shard, context);
  return to && stats_extras(to) && stats_extras(from) ? to : NULL;
}

struct context_stats *stats_relabel(struct context_stats *from, const char *label,
                                    struct moved_block block) {
  struct context_stats *to = prepare_move(from, label);
  if (!to || to == from)
    return from;
  to->context->flags |= from->context->flags;
  if (block.was_used)
    move_traffic(from, to->context);
  move_share_of_peak(from, to, block);
  to->first_alloc_ms = min_u64(to->first_alloc_ms, block.born_ms);
  context_extras(from->context)->written_accesses = 0;
  from->extras->freed_bytes -= block.bytes - block.live_bytes;
  from->live_blocks--;
  from->live_bytes -= block.live_bytes;
  exact_peak_subtract(&from->context->live, &from->allowance, block.live_bytes);
  to->extras->freed_bytes += block.bytes - block.live_bytes;
  to->live_blocks++;
  to->live_bytes += block.live_bytes;
  exact_peak_add(&to->context->live, &to->allowance, block.live_bytes);
  stats_note_change(from);
  return to;
}
