// Sums a context's counts by site and by offset, and writes them.
#pragma once

#include "format/schema_sites.h"
#include "stats/row_set.h"

struct site_rows {
  struct row_set sites, offsets;
};

// The site's row, or one that is thrown away when there is no memory. It lasts until the next call.
struct prof_site_counts *site_rows_site(struct site_rows *rows, uint64_t site);
void site_rows_add_offset(struct site_rows *rows, struct prof_offset_counts more);
void site_rows_move(struct site_rows *from, struct site_rows *to);

void site_rows_write(const struct site_rows *rows, uint64_t context, enum prof_site_type sites_type,
                     enum prof_site_type offsets_type);
void site_rows_release(struct site_rows *rows);
