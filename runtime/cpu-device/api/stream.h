// Streams. A command runs to its end before the call that gave it returns, which is one of the
// orders that HIP allows; in a capture it is kept instead.
#pragma once

#include "api/hip.h"

// `data` holds all that the command needs, and no pointer into itself: a capture copies it.
hipError_t submit(hipStream_t stream, void (*run)(const void *data), const void *data,
                  size_t bytes);

bool is_capturing(hipStream_t stream);
hipError_t require_stream(hipStream_t stream);
// Also fails if the stream is being captured: for the calls that a graph cannot hold.
hipError_t require_live_stream(hipStream_t stream);
