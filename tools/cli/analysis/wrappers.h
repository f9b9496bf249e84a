// Finds the functions that only pass memory on, such as xmalloc, so that their callers are the sites.
#pragma once

#include "model/profile.h"

// Marks their frames. `patterns`, which may be NULL, name more: '*' and '?' are wildcards.
void mark_wrappers(const struct profile *profile, char **patterns);
