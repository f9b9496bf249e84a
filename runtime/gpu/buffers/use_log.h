// Replays what happened to buffers in the order of the program's calls, though launches report
// late, and sums it by context for the findings. Callers hold gpu_lock.
#pragma once

#include "gpu/buffers/buffers.h"

void use_log_opened(struct buffer *buffer);
void use_log_closed(struct buffer *buffer);
// All its uses, the earlier ones too, now belong to its block's context.
void use_log_relabelled(struct buffer *buffer);
void use_log_used(const struct use *use);
// The host has waited for the device or the queue with this key of waits.h.
void use_log_waited(uint64_t key);

// Later events wait behind the launch until use_log_launch_ended. It returns NULL when there is no
// memory, which the next two accept.
struct buffer_event *use_log_launched(uint64_t launches_before, uint64_t stream);
void use_log_launch_used(struct buffer_event *launch, const struct use *use);
void use_log_launch_ended(struct buffer_event *launch);

void use_log_add_heat(struct buffer *buffer, const uint64_t heat[PROF_HEAT_BINS]);

// Adds records for the contexts that changed.
void use_log_write(void);
