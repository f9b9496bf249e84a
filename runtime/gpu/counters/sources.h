// Where a device module's sites and variables are in the source. See abi/kernel_plan.h.
#pragma once

#include "abi/kernel_plan.h"
#include "gpu/counters/device.h"
#include "stacks/unwind.h"

struct sources;

// The plan's table, which is read from the device once and then kept. NULL if there is none. It
// calls the driver.
struct sources *sources_for(struct device *device, const struct gpu_plan *plan);

// The id of the site's prof_access_site, or 0 if its place is not known. It needs gpu_lock.
uint64_t sources_site_id(struct sources *sources, uint64_t site);

// Sets the stack to that one frame.
void sources_declaration(const struct sources *sources, uint32_t frame, struct stack *stack);
