// Holds records in unnamed files while there is no profile to put them in, as with dump_at_exit=0.
// The caller keeps calls from running at the same time.
#pragma once

#include "base/compiler.h"

// Returns false if the records must stay in memory.
bool spill_add(const uint8_t *records, size_t bytes);

// Appends all of them to the profile, oldest first. Returns false if some are left.
bool spill_move_to_profile(void);
