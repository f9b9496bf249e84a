// Finds the HIP installation that a command uses, and its parts.
#pragma once

#include "request.h"

struct hip {
  const char *root; // Holds include/hip. NULL if none was found.
  int major, minor, patch;
  const char *commit;
};

// Ends the driver if there is none and the command has a HIP source.
struct hip find_hip(const struct request *request);

// Whether its headers and libraries are where the compiler looks anyway.
bool is_system_hip(const struct hip *hip);

// The folder of libamdhip64.so, or NULL.
const char *find_hip_libraries(const struct hip *hip);

// The folder of the device libraries' bitcode. Ends the driver if there is none that our clang can
// use for the architectures that the command names.
const char *find_device_libraries(const struct request *request, const struct hip *hip);
