// Times kernels on a card, by an event before each and one after it.
#pragma once

#include "gpu/common/api.h"

// NULL if the events cannot be had.
struct event_pair *timing_events_begin(struct api *api, int device, void *stream);
void timing_events_end(struct event_pair *pair, uint64_t dispatch, int error);

// Writes the times of the kernels that have finished. It waits for none.
void timing_events_collect(void);

// The device was reset, and its events are gone.
void timing_events_forget(struct api *api, int device);
