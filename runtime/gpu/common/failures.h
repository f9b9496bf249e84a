// Notes in the profile that GPU calls failed.
#pragma once

#include "gpu/common/api.h"

// `error` is not 0. Results that only report a state, such as "not ready", are passed over.
void failure_note(struct api *api, const char *function, int error);
