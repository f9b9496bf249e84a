// Loads a code object from the bytes that the compiler wrote.
#pragma once

#include "abi/cpu_device.h"
#include "api/hip.h"

struct instance {
  void *library;
  const struct cpu_module *module;
};

// `image` is an offload bundle or a bare code object. Each instance has variables of its own.
hipError_t load_image(struct instance *instance, const char *image, uint64_t most_bytes);
void unload_image(const struct instance *instance);
