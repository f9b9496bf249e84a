// The calls of toy_runtime.c, and what a test can set and see in it.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifndef VERSION
#define VERSION 6
#endif
#define LEGACY_STREAM ((void *)1)

extern struct toy {
  int version;
  int next_error;           // The next call fails with it.
  void (*after_free)(void); // Runs once, when the memory is free and hipFree has yet to return.
  int events_recorded;
} toy;

int hipMalloc(void **address, size_t bytes);
int hipFree(void *address);
int hipMemMap(void *address, size_t bytes, size_t offset, void *handle, unsigned long long flags);
int hipMemUnmap(void *address, size_t bytes);
int hipDeviceReset(void);
int hipDeviceSynchronize(void);
int hipStreamQuery(void *stream);
int hipGetLastError(void);
int hipGetProcAddress(const char *name, void **function, int version, uint64_t flags, int *status);
int hipGetDriverEntryPoint(const char *name, void **function, unsigned long long flags,
                           int *status);
int hipModuleUnload(void *module);
int hipModuleGetFunction(void **function, void *module, const char *name);
int hipModuleLaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                          unsigned group_x, unsigned group_y, unsigned group_z, unsigned shared,
                          void *stream, void **arguments, void **extra);

// The one kernel is called "k".
static inline int launch_toy(void *stream) {
  void *function;
  int error = hipModuleGetFunction(&function, &toy, "k");
  return error ? error : hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL);
}
