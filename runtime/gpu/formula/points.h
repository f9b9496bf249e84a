// Counts a region's points exactly, without visiting them.
#pragma once

#include "gpu/formula/region.h"

// Returns false if that takes more than `*budget` steps, or the count has more than 64 bits.
bool count_points(const struct region *region, int64_t *budget, uint64_t *count);
