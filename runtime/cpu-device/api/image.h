// Loads a code object from the bytes that the compiler wrote.
#pragma once

#include "abi/cpu_device.h"
#include "api/hip.h"

typedef struct {
  void *library;
  const struct cpu_module *module;
} instance_t;

// `image` is an offload bundle or a bare code object. Each instance has variables of its own.
hipError_t load_image(instance_t *instance, const char *image, uint64_t most_bytes);
void unload_image(const instance_t *instance);
