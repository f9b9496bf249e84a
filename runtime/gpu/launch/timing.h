// Finds out when kernels ran, and writes that to the profile as it becomes known.
#pragma once

#include "gpu/launch/launch.h"

// The last thing before the real launch, and the first after it. By then the dispatch has its id.
void timing_begin(struct launch *launch);
void timing_end(struct launch *launch, int error);

// In place of timing_begin for a kernel node of the graph that this thread launches next.
void timing_begin_node(struct launch *launch, void *node);
