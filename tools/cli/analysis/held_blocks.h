// Suppresses the blocks that were lost only because a suppressed block was.
#pragma once

#include "model/profile.h"

// Call it after all suppressions are applied.
void suppress_held_blocks(struct profile *profile);
