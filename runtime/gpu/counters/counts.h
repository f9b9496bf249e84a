// Sums one launch's counts by buffer, gives them to the buffers, and writes the dispatch's record.
// Callers hold gpu_lock from the first call for a launch until counts_finish.
#pragma once

#include "abi/device_counters.h"
#include "gpu/buffers/use_log.h"
#include "gpu/counters/sources.h"

// `site` ran `count` times in the buffer.
void counts_add(struct buffer *buffer, struct sources *sources, uint64_t site, uint64_t count);

// For detail builds. `has_bitmap` says whether the distinct bytes and first reads were counted.
void counts_add_metric(struct buffer *buffer, struct sources *sources, struct gpu_entry entry);
void counts_add_detail(struct buffer *buffer, const struct gpu_detail *detail, bool has_bitmap);

void counts_finish(struct prof_dispatch *dispatch, struct buffer_event *event);
