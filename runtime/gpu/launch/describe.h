// Fills in what a dispatch's record says of its kernel, its stream and its stack.
#pragma once

#include "gpu/launch/launch.h"

// `kernel` is NULL if none was registered; it then goes by `fallback`. Call it within own_calls.
void describe_launch(struct launch *launch, struct kernel *kernel, const char *fallback);

// A later stream with the same handle gets a number of its own.
void describe_forget_stream(const void *stream);
