// Replays what happened to buffers in the order of the program's calls, though launches report
// late, and sums it by context for the findings. Callers hold gpu_lock.
#pragma once

#include "gpu/buffers/buffers.h"

void history_opened(struct buffer *buffer);
void history_closed(struct buffer *buffer);
void history_used(const struct use *use);

// Holds a launch's place. Later steps wait until history_launch_ended. NULL is accepted below.
struct step *history_launched(uint64_t launches_before);
void history_launch_used(struct step *launch, const struct use *use);
void history_launch_ended(struct step *launch);

void history_add_heat(struct buffer *buffer, const uint64_t heat[PROF_HEAT_BINS]);

// Adds records for the contexts that changed.
void history_write(void);

void history_after_fork(void);
