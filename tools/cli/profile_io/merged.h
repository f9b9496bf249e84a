// Writes the model as a profile that carries its own names and needs no binaries.
#pragma once

#include "model/profile.h"

void write_merged(const struct profile *profile, FILE *out);
