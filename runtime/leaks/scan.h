// The reachability scan at exit.
#pragma once

#include "leaks/roots.h"

// Adds a record for each context with live blocks. `caller` describes the calling thread as the
// program left it.
void leaks_scan(const struct thread_roots *caller);

bool leaks_scanned(void);
