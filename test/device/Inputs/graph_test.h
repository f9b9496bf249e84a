// What the tests of graphs start with. The HIP 5.2 headers lack some of these calls.
#pragma once

#include "hip_test.h"

hipError_t hipGraphNodeSetEnabled(hipGraphExec_t instance, hipGraphNode_t node,
                                  unsigned is_enabled);

struct call {
  void *a, *b;
  int n;
  void *arguments[3];
  hipKernelNodeParams params;
};

static inline hipKernelNodeParams *node_call(struct call *call, enum kernel kernel, void *a,
                                             void *b, int n) {
  *call = (struct call){a,
                        b,
                        n,
                        {&call->a, &call->b, &call->n},
                        {.blockDim = {GROUP_ITEMS, 1, 1},
                         .func = (void *)kernel_handle(kernel),
                         .gridDim = {(n + GROUP_ITEMS - 1) / GROUP_ITEMS, 1, 1},
                         .kernelParams = call->arguments}};
  return &call->params;
}
#define CALL(...) node_call(&(struct call){0}, __VA_ARGS__)

static inline hipGraph_t new_graph(void) {
  hipGraph_t graph;
  OK(hipGraphCreate(&graph, 0));
  return graph;
}

static inline hipGraphNode_t add_kernel(hipGraph_t graph, hipGraphNode_t after,
                                        const hipKernelNodeParams *params) {
  hipGraphNode_t node;
  OK(hipGraphAddKernelNode(&node, graph, after ? &after : NULL, after != NULL, params));
  return node;
}

static inline hipGraphExec_t instantiate(hipGraph_t graph) {
  hipGraphExec_t instance;
  OK(hipGraphInstantiate(&instance, graph, NULL, NULL, 0));
  return instance;
}

// It reads the buffer, and so adds 4 bytes to its copied_out.
static inline int int_at(void *buffer, int index) {
  int value;
  OK(hipDeviceSynchronize());
  OK(hipMemcpy(&value, (int *)buffer + index, sizeof value, hipMemcpyDeviceToHost));
  return value;
}
