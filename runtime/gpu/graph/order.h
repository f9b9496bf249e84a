// Sorts the nodes of a graph.
#pragma once

#include "gpu/graph/calls.h"

// Fills `order` with indexes of `nodes`, each after its dependencies, and otherwise as early as in
// `nodes`. `*edges_hash` is the same for graphs that were built alike. Returns false on an error.
bool order_nodes(const struct graph_calls *calls, const struct array *nodes, size_t *order,
                 uint64_t *edges_hash);
