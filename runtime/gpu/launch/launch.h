// Measures the launches of HIP and CUDA. No lock is held from one of these calls to the next, so a
// thread may have many launches open. Those of a graph are.
#pragma once

#include "gpu/counters/results.h"
#include "gpu/launch/by_formula.h"
#include "gpu/launch/kernels.h"

struct dim3 {
  uint32_t x, y, z;
};

struct launch {
  struct api *api;
  void *stream;
  struct prof_dispatch dispatch;

  // What to launch. The caller sets these, and launch_begin may change them to a clone's.
  const void *kernel;
  void **arguments, **extra;

  const void *given_kernel;
  struct arguments given;
  bool is_captured;   // It goes into a graph, and does not run now.
  bool is_graph_node; // It may run beside others of its stream.
  bool is_recorded;
  int error_before;
  struct device *device;
  struct result *result; // If it is measured. It then has either counts or a clone's arguments.
  struct formula_counts *counts;
  struct clone_arguments *clone_arguments;
  void *timing;
};

// The launch of `grid` groups.
struct launch launch_of(struct api *api, struct dim3 grid, struct dim3 group, uint64_t shared_bytes,
                        void *stream);

// It may queue work in the stream.
void launch_begin(struct launch *launch);

// In its place, for a graph whose nodes are not known.
void launch_begin_graph(struct launch *launch, const char *name);

// Gives the launch its id and its place among the buffers' uses. launch_end does, if this has not.
void launch_record(struct launch *launch);

// The program's own kernel is to run after all, and the launch is not measured.
void launch_abandon(struct launch *launch);

// After the driver refused a launch: if that was a clone's, abandons it and returns true.
bool launch_falls_back(struct launch *launch);

void launch_end(struct launch *launch, int error);

// Records a launch that has happened, and that could not be measured. If its kernel's name
// is not known, it goes by `name`.
void launch_unmeasured(struct launch launch, const void *handle, const char *name);

// Returns how many arguments the kernel has, or SIZE_MAX if that is not known.
size_t launch_argument_sizes(struct api *api, const void *handle, uint32_t *sizes, size_t room);
