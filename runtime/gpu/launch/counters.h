// Writes the table that a launch reads, and reads the counters that it leaves. Their layout is in
// abi/device_counters.h.
#pragma once

#include "gpu/buffers/use_log.h"

struct layout {
  struct gpu_table header;
  uint64_t features;
  uint32_t unit_count; // 0 without unit lines.
  size_t table_bytes, counters_bytes;
};

struct layout layout_for(const struct buffer_map *map, uint64_t features, uint32_t unit_count);

// How many of the counters' bytes a launch with so many groups along x can change.
size_t layout_used_bytes(const struct layout *layout, uint64_t groups_x);

// Callers of these two hold gpu_lock.
void table_write(void *table, const struct buffer_map *map, const struct layout *layout);

// Gives the counts to the buffers and to the use log, and writes the dispatch's record.
// `counters` is a copy of the used bytes, which it changes, or NULL if they never came.
void counters_read(void *counters, const struct buffer_map *map, const struct layout *layout,
                   struct prof_dispatch *dispatch, struct buffer_event *event);
