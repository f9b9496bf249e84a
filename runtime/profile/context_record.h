// Writes a context's record with its stack in few bytes; see prof_short_context.
#pragma once

#include "format/schema.h"

#include <stddef.h>

// Calls must not overlap.
void context_record_write(struct prof_context context, const struct prof_frame *frames,
                          size_t count, const char *api, const char *pool);
