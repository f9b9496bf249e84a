// Finds cache lines that threads take turns to write, each to bytes of its own.
#pragma once

#include "heap/live_blocks.h"
#include "stats/access_detail.h"

// One write in this many to each cell is looked at.
enum { SHARING_SAMPLE_PERIOD = 64 };

// This thread is about to make the write `part`, at `address`.
void false_sharing_note_write(const struct access_part *part, struct heap_block block,
                              uintptr_t address);
