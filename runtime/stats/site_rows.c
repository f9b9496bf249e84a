// Sums a context's counts by site and by offset, and writes them.
#include "stats/site_rows.h"

#include "base/log.h"
#include "profile/record_queue.h"

static void warn_of_loss(void) {
  WARN_ONCE("out of memory for counts by line and field: some are missing; raise `ulimit -v`");
}

struct prof_site_counts *site_rows_site(struct site_rows *rows, uint64_t site) {
  static struct prof_site_counts discarded;
  struct prof_site_counts *row = row_set_find(&rows->sites, 2 * site, sizeof *row);
  if (!row) {
    warn_of_loss();
    return &discarded;
  }
  row->site = site;
  return row;
}

void site_rows_add_offset(struct site_rows *rows, struct prof_offset_counts more) {
  uint64_t key = hash_step(hash_step(hash_step(1, more.period), more.offset), more.bytes);
  key = hash_step(hash_step(key, more.step), more.span);
  struct prof_offset_counts *row = row_set_find(&rows->offsets, key, sizeof *row);
  if (!row) {
    warn_of_loss();
    return;
  }
  more.reads += row->reads;
  more.writes += row->writes;
  *row = more;
}

void site_rows_move(struct site_rows *from, struct site_rows *to) {
  const struct prof_site_counts *sites = from->sites.rows.items;
  for (size_t i = 0; i < from->sites.rows.count; i++)
    prof_site_counts_add(site_rows_site(to, sites[i].site), &sites[i]);
  for (size_t i = 0; i < from->offsets.rows.count; i++)
    site_rows_add_offset(to, ((struct prof_offset_counts *)from->offsets.rows.items)[i]);
  site_rows_release(from);
  *from = (struct site_rows){0};
}

void site_rows_write(const struct site_rows *rows, uint64_t context, enum prof_site_type sites_type,
                     enum prof_site_type offsets_type) {
  const struct prof_site_counts *sites = rows->sites.rows.items;
  const struct prof_offset_counts *offsets = rows->offsets.rows.items;
  profile_add(&(struct prof_record){sites_type, PROF_FIELDS(context),
                                    PROF_ROWS(sites, rows->sites.rows.count)});
  if (offsets)
    profile_add(&(struct prof_record){offsets_type, PROF_FIELDS(context),
                                      PROF_ROWS(offsets, rows->offsets.rows.count)});
}

void site_rows_release(struct site_rows *rows) {
  row_set_release(&rows->sites);
  row_set_release(&rows->offsets);
}
