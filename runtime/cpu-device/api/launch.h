// Turns a request for a kernel launch into an action.
#pragma once

#include "graph/graph_abi.h"
#include "queue/action.h"

// For the current device. Call it without LOCK_STREAMS, since it may load code.
hipError_t prepare_kernel(struct action *action, const hipKernelNodeParams *request);
