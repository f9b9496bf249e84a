// The second pass over a profile file: builds the model from checked, symbolised records.
#pragma once

#include "profile_io/records.h"

struct profile *build_profile(struct records *records);
