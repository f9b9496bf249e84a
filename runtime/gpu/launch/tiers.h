// Chooses how a launch is counted, and makes ready what that takes.
#pragma once

#include "gpu/launch/launch.h"

// Sets the dispatch's state and tier, and gives the launch its counts or its clone and result.
// `kernel` is the first with the launch's handle. Call it within own_calls.
void choose_tier(struct launch *launch, struct kernel *kernel);
