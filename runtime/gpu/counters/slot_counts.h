// Reads the counts out of a slot that has come back.
#pragma once

#include "gpu/buffers/buffers.h"
#include "gpu/counters/slot.h"

// Passes them to counts.h, and returns the dispatch's state. The caller holds gpu_lock.
enum prof_dispatch_state slot_add_counts(const struct slot *slot, const struct plan *plan,
                                         bool has_rows, const struct buffer_view *view);
