// What the objects and libraries of a link were built for.
#pragma once

#include "request.h"

struct link_inputs {
  // Objects with kernels, which run on that device only.
  bool has_cpu_kernels, has_amd_kernels, has_cuda_kernels;
  bool has_cuda_for_cpu; // Some of the CPU's kernels are CUDA.
  // What HIP objects without kernels, or else a shared library, were built for. It is only a
  // default, since those link for any device.
  enum device likely_device;
  bool has_hip_objects;
  bool has_bitcode; // From -flto.

  // Device code of -fgpu-rdc, which is still to be linked, and its architectures.
  bool has_unlinked_kernels;
  struct args unlinked_archs;
  const char *compressed_file; // One whose architectures cannot be read, or NULL.
};

// Finds nothing unless the command links.
struct link_inputs examine_link(const struct request *request);

// Such a library says nothing about the device of the program's own kernels.
bool is_cuda_runtime(const char *path);

// The paths of the objects and libraries that the command names, as far as they can be found.
struct args linked_files(const struct request *request);
