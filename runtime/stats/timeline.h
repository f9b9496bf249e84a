// Live bytes over time: samples per space, and snapshots per context.
//
// Both come less often as the run gets longer, so their number grows with the logarithm of its
// length. Each sample keeps the highest value since the one before, so no peak is thinned away.
#pragma once

#include "base/compiler.h"
#include "format/schema.h"

// A space's live bytes moved by a noticeable step.
void timeline_note_change(enum prof_space space);

// Takes the sample and the snapshot that are due, and returns when the next will be, in ns.
uint64_t timeline_tick(void);

// Adds the samples so far to the profile; with `sample_now`, one more.
void timeline_flush(bool sample_now);

// Takes a snapshot for gpu_memprof_mark, and returns the mark's number.
uint64_t timeline_mark(const char *label);

// Takes a snapshot for a tick of the program's clock.
void timeline_program_tick(uint64_t events, uint64_t launches);
