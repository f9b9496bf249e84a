// The second pass over a profile file: builds the model from checked, symbolised records.
#pragma once

#include "read/records.h"

struct profile *build_profile(struct records *records);
