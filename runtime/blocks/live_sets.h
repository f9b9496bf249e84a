// Which tracked blocks were live at each mark, and at each space's peak.
#pragma once

#include "format/schema.h"

// Takes a snapshot for gpu_memprof_mark, and records the blocks that came and went since the last.
void live_sets_mark(const char *label);

// Records the blocks that were live at the space's highest peak so far.
void live_sets_write_peak(enum prof_space space);
