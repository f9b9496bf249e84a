// Stands in for nvcc, under the launcher.
#pragma once

#include "request.h"

// `ours` are the launcher's own flags, and `given` the null-terminated arguments of `nvcc`.
struct request parse_nvcc_request(const struct args *ours, const char *nvcc,
                                  const char *const *given);
