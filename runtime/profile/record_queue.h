// The core's side of profile.h: the records that wait for the file, and the sources.
#pragma once

#include "base/base.h"
#include "profile/profile.h"

// Moves the waiting records to the file. Returns false if it is worth trying again elsewhere.
bool queue_flush(void);

// Whether records may go to the file yet.
void queue_open(void);
bool queue_is_open(void);

// Returns NULL past the last.
const struct profile_source *profile_source_at(size_t index);

void queue_after_fork(void);
