// The graph calls of slow_cuda_graphs.c, and what a test can set and see in it.
#pragma once

#include "slow_cuda.h"

enum { KERNEL_NODE = 0, SET_NODE = 2, CONDITIONAL_NODE = 13 };

struct cudaKernelNodeParams {
  const void *func;
  dim3 gridDim, blockDim;
  unsigned sharedMemBytes;
  void **kernelParams, **extra;
};

struct cudaMemsetParams {
  void *dst;
  size_t pitch;
  unsigned value, elementSize;
  size_t width, height;
};

struct graph *new_graph(void);
struct node *add_node(struct graph *graph, int type, const void *params);
void add_edge(struct node *from, struct node *to);

int cudaGraphDestroy(struct graph *graph);
int cudaGraphInstantiate(struct graph **instance, struct graph *graph, unsigned long long flags);
int cudaGraphLaunch(struct graph *instance, cudaStream_t stream);
int cudaGraphExecDestroy(struct graph *instance);
int cudaGraphExecKernelNodeSetParams(struct graph *instance, struct node *node,
                                     const struct cudaKernelNodeParams *params);
int cuGraphExecKernelNodeSetParams_v2(struct graph *instance, struct node *node,
                                      const struct cudaKernelNodeParams *params);

extern int live_graphs;
// Any kernel but FILL and BUMP is taken for a counting clone.
extern int refuses_to_launch_clones;
