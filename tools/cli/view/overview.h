// The answers that fit on one screen.
#pragma once

#include "model/profile.h"

// The peaks and who held them, what was hot, cold or leaked, and what to do next.
void print_overview(const struct profile *profile);

// A few lines for the end of `gpu-memprof run`, each after `prefix`.
void print_run_summary(const struct profile *profile, const char *prefix);
