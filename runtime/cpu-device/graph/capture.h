// Capturing streams into graphs, and what may not be done meanwhile. The rules are ROCm's.
#pragma once

#include "api/stream.h"

// Each of these three invalidates the captures that make it fail.
// Fails with `error` during any capture.
hipError_t require_no_capture(hipError_t error);
// For hipMalloc and its kin. Unless this thread's mode is relaxed, it fails during the thread's own
// captures that are not relaxed, and in global mode during any global capture.
hipError_t require_no_strict_capture(void);
// For waiting for a stream or asking about it. The caller of this and the rest holds LOCK_STREAMS.
hipError_t require_waitable(const struct stream *stream);

void invalidate(struct capture *capture);
// For a stream that is being destroyed, whether it is captured or not.
void abandon_capture(struct stream *stream);

// For a stream that is being captured.
hipError_t capture_action(struct stream *stream, const struct action *action,
                          const hipGraphNodeParams *params);
hipError_t capture_allocation(struct stream *stream, void **address, size_t bytes);
hipError_t capture_free(struct stream *stream, void *address);
hipError_t capture_record(struct stream *stream, struct event *event);

// For an event whose stream is in `capture`.
hipError_t capture_wait(struct stream *stream, const struct event *event, struct capture *capture);
