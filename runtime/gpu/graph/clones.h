// Puts counting clones in an instance's kernel nodes, and takes them out again.
#pragma once

#include "gpu/graph/steps.h"

// Makes each node launch what its step's `launch` says, or without one the program's own kernel. A
// launch whose clone the runtime refuses is abandoned. It needs own_calls.
void clones_apply(const struct graph_calls *calls, void *instance, struct steps *steps);
