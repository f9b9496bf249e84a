// Works out a launch's counts from its kernel's formula. It runs the formula once for all
// work-items, on affine forms of their ids, and splits them into regions wherever they differ.
#pragma once

#include "abi/kernel_plan.h"
#include "base/compiler.h"

struct formula {
  const struct gpu_node *nodes;
  const struct gpu_step *steps;
  size_t step_count, site_count;
  // What the formula is run on.
  const int64_t *arguments; // By node. Only those of GPU_ARGUMENT nodes are read.
  uint32_t group_size[3], group_count[3];
};

// If the count is not 0, all accesses start within these offsets from the site's base.
struct site_count {
  uint64_t count;
  int64_t first_offset, last_offset;
};

// Fills in one for each site. Returns false if the counts cannot be had exactly and soon.
bool formula_run(const struct formula *formula, struct site_count *sites);
