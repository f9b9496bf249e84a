// What depends on the card that a code object was built for.
#pragma once

#include "abi/cpu_device.h"

// 86 for sm_86, and 0 for an AMD card.
int compute_capability(const struct cpu_module *module);

// The most shared memory that one group can have.
uint64_t shared_bytes_of_unit(const struct cpu_module *module);

extern const int cuda_max_groups[3], cuda_max_group_size[3];
