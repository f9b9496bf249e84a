// The calls on graphs whose signatures HIP and CUDA share.
#pragma once

#include "gpu/adapters/launch_wrappers.h"

#define LAUNCH_GRAPH(name, stream_mapping)                                                         \
  INTERPOSE(int, API_NOT_FOUND, name, struct launch,                                               \
            (state = LAUNCH_OF_CONFIG((struct launch_config){.stream = stream}, stream_mapping),   \
             launch_begin_graph(&state, "(graph)")),                                               \
            launch_end(&state, result), (void *, graph), (void *, stream))

#define BEGIN_CAPTURE(name, ...)                                                                   \
  BEFORE(name, (API)->has_captured = true, (void *, stream), ##__VA_ARGS__, (int, mode))
#define BEGIN_CAPTURE_TO_GRAPH(name)                                                               \
  BEGIN_CAPTURE(name, (void *, graph), (const void *, nodes), (const void *, edges),               \
                (size_t, count))
