// Adds up the threads' offset_counts. Each cell is read once, so the sites add up to the totals.
#include "checkpoint/host_detail.h"

#include "abi/host_counters.h"
#include "checkpoint/memprof_dump.h"
#include "format/mib.h"
#include "profile/record_queue.h"
#include "stats/access_detail.h"
#include "stats/access_sites.h"
#include "stats/context.h"
#include "stats/site_rows.h"

static void add_part(const struct offset_counts *counts, struct access_part *part, uint64_t cell,
                     uint64_t count, struct site_rows *rows, struct prof_host_detail *sum) {
  uint64_t offset = counts->origin + cell * counts->step_bytes + part->offset;
  uint64_t period = counts->is_folded ? counts->length * counts->step_bytes : 0;
  uint64_t reads = part->kinds & ABI_READ ? count : 0, writes = part->kinds & ABI_WRITE ? count : 0;
  uint64_t span = counts->span_bytes > 1 ? counts->span_bytes : 0;
  site_rows_add_offset(rows, (struct prof_offset_counts){period, period ? offset % period : offset,
                                                         part->bytes, reads, writes,
                                                         span ? counts->step_bytes : 0, span});
  if (counts->block_bytes != ANY_SIZE)
    sum->heat[heat_bin(offset, counts->block_bytes)] += count;
  if (!part->site)
    part->site = access_site_on_host(part->return_address);
  struct prof_traffic traffic = {reads, writes, reads * part->bytes, writes * part->bytes};
  struct prof_site_counts *site = site_rows_site(rows, part->site);
  site->accesses += count;
  prof_traffic_add(&site->traffic, &traffic);
  prof_traffic_add(&sum->traffic, &traffic);
}

static void add_counts(const struct offset_counts *counts, struct site_rows *rows,
                       struct prof_host_detail *sum) {
  for (uint64_t cell = 0; cell < counts->length; cell++) {
    uint64_t count = __atomic_load_n(&counts->cells[cell], __ATOMIC_RELAXED);
    for (size_t i = 0; count && i < counts->part_count; i++)
      add_part(counts, &counts->parts[i], cell, count, rows, sum);
  }
}

static uint64_t sum_of_cells(const struct context *context) {
  uint64_t sum = 0;
  for (const struct access_detail *detail = context->extras->details; detail; detail = detail->next)
    for (const struct offset_counts *counts = detail->first_counts; counts; counts = counts->next)
      for (uint64_t cell = 0; cell < counts->length; cell++)
        sum += __atomic_load_n(&counts->cells[cell], __ATOMIC_RELAXED);
  return sum;
}

static void write_context(struct context *context) {
  uint64_t calls = sum_of_cells(context);
  if (calls == context->extras->written_detail)
    return;
  context_extras(context)->written_detail = calls;
  struct prof_host_detail sum = {.context = context->id};
  struct site_rows rows = {0};
  for (const struct access_detail *detail = context->extras->details; detail;
       detail = detail->next) {
    for (size_t bin = 0; bin < PROF_HEAT_BINS; bin++)
      sum.heat[bin] += detail->heat[bin];
    for (const struct offset_counts *counts = detail->first_counts; counts; counts = counts->next)
      add_counts(counts, &rows, &sum);
  }
  memprof_keep_offsets(context, &rows.offsets.rows);
  profile_add(&(struct prof_record){PROF_HOST_DETAIL, PROF_FIELDS(sum)});
  site_rows_write(&rows, context->id, PROF_HOST_SITES, PROF_HOST_OFFSETS);
  site_rows_release(&rows);
}

void host_detail_write(void) {
  FOR_EACH_CONTEXT (context)
    if (context->extras->details)
      write_context(context);
}
