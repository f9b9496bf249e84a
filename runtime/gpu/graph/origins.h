// What a node cannot be asked, and so is noted when it is made: the stack of an allocation, and in
// HIP what a copy moves. There, hipGraphMemcpyNodeGetParams gives junk for a copy of one row.
#pragma once

#include "gpu/graph/calls.h"
#include "stacks/unwind.h"

// A NULL node is passed over.
void origin_note_transfer(const void *node, struct transfer transfer);
void origin_note_allocation(const void *node, const struct call_site *site);
void origin_forget(const void *node);

// The same for the node that a call in a capturing stream has just made.
void origin_capture_transfer(struct api *api, void *stream, struct transfer transfer);
void origin_capture_allocation(struct api *api, void *stream, const struct call_site *site);

// After a graph was cloned, or copied into a child node.
void origins_follow_clone(struct api *api, void *graph, void *clone);
void origins_follow_child(struct api *api, void *graph, void *node);

// These return false if nothing was noted.
bool origin_transfer(const void *node, struct transfer *transfer);
bool origin_stack(const void *node, struct stack *stack);
