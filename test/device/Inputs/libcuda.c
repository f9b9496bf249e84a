// A mock of libcuda.so.1 that runs nothing. What cuGetProcAddress gives is not the address of any
// exported symbol. In its version 14.0, cuMemAlloc has other parameters.
#include "libcuda.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static struct node {
  int type;
  struct {
    const char *kernel;
    unsigned grid[3], block[3], shared_bytes;
  } launch;
  struct box box;
} nodes[4];
static size_t node_count;
static void *capturing, *current;

static int do_cuInit(unsigned flags) {
  return getenv("NO_CARD") ? 100 : 0;
}
static int do_cuCtxGetCurrent(void **context) {
  *context = current;
  return 0;
}
static int do_cuCtxSetCurrent(void *context) {
  current = context;
  return 0;
}
static int do_cuMemAlloc(void **address, size_t bytes) {
  *address = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return *address == MAP_FAILED ? OUT_OF_MEMORY : 0;
}
static int do_cuMemcpy3DAsync(const struct box *box, void *stream) {
  if (capturing)
    nodes[node_count++] = (struct node){COPY_NODE, .box = *box};
  return 0;
}
static int do_cuLaunchKernelEx(const struct config *config, const char *kernel) {
  if (!capturing)
    return 0;
  nodes[node_count] = (struct node){KERNEL_NODE, {kernel}};
  memcpy(nodes[node_count++].launch.grid, config->grid, 7 * sizeof(unsigned));
  return 0;
}
static int do_cuStreamBeginCapture(void *stream) {
  capturing = stream;
  return 0;
}
static int do_cuStreamEndCapture(void *stream, void **graph) {
  capturing = NULL;
  *graph = nodes;
  return 0;
}
static int do_cuGraphInstantiateWithFlags(void **instance) {
  *instance = &node_count;
  return 0;
}
#define SUCCEED(name)                                                                              \
  static int do_##name(void) {                                                                     \
    return 0;                                                                                      \
  }
SUCCEED(cuCtxDestroy)
SUCCEED(cuMemFree)
SUCCEED(cuMemMap)
SUCCEED(cuMemUnmap)
SUCCEED(cuMemcpyHtoD)
SUCCEED(cuGraphLaunch)

typedef int (*any_call)(void *, void *, void *, void *, void *);
#define EXPORT(name, symbol, ...)                                                                  \
  int symbol(void *a, void *b, void *c, void *d, void *e) {                                        \
    return ((any_call)do_##name)(a, b, c, d, e);                                                   \
  }
DRIVER_CALLS(EXPORT)

static int newer_allocate(size_t bytes, void **address) {
  return do_cuMemAlloc(address, bytes);
}

int cuGetProcAddress(const char *wanted, void **function, int version, uint64_t flags);
int cuDriverGetVersion(int *version) {
  *version = 14000;
  return 0;
}

int cuGetProcAddress_v2(const char *wanted, void **function, int version, uint64_t flags,
                        int *status) {
  int error = cuGetProcAddress(wanted, function, version, flags);
  if (status)
    *status = error != 0;
  return 0;
}

int cuGetProcAddress(const char *wanted, void **function, int version, uint64_t flags) {
  *function = NULL;
#define FIND(name, ...)                                                                            \
  if (strcmp(wanted, #name) == 0)                                                                  \
    *function = do_##name;
  DRIVER_CALLS(FIND)
  if (strcmp(wanted, "cuMemAlloc") == 0 && version >= 14000)
    *function = newer_allocate;
  if (strcmp(wanted, "cuGetProcAddress") == 0)
    *function = version >= 12000 ? (void *)cuGetProcAddress_v2 : (void *)cuGetProcAddress;
  if (strcmp(wanted, "cuDriverGetVersion") == 0)
    *function = cuDriverGetVersion;
  return *function ? 0 : NOT_FOUND;
}

// In place of libcudart's.
int cudaGetDriverEntryPoint(const char *wanted, void **function, uint64_t flags, int *status) {
  return cuGetProcAddress_v2(wanted, function, 13000, flags, status);
}

// What the profiler asks.

int cuGetErrorName(int error, const char **name) {
  *name = error == OUT_OF_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY" : "CUDA_ERROR_NO_DEVICE";
  return 0;
}
int cuKernelGetName(const char **name, const char *kernel) {
  *name = kernel;
  return 0;
}
int cuStreamIsCapturing(void *stream, int *status) {
  *status = stream && stream == capturing;
  return 0;
}
int cuGraphGetNodes(void *graph, struct node **all, size_t *count) {
  for (size_t i = 0; all && i < node_count; i++)
    all[i] = &nodes[i];
  *count = node_count;
  return 0;
}
int cuGraphNodeGetType(struct node *node, int *type) {
  *type = node->type;
  return 0;
}
int cuGraphNodeGetDependencies_v2(struct node *node, struct node **all, void *edges,
                                  size_t *count) {
  *count = node > nodes;
  if (all)
    *all = node - 1;
  return 0;
}
int cuGraphKernelNodeGetParams_v2(struct node *node, void *params) {
  memcpy(params, &node->launch, sizeof node->launch);
  return 0;
}
int cuGraphMemcpyNodeGetParams(struct node *node, struct box *box) {
  *box = node->box;
  return 0;
}
#define REFUSE(name)                                                                               \
  int name(void) {                                                                                 \
    return 1;                                                                                      \
  }
REFUSE(cuFuncGetName)
REFUSE(cuStreamGetCaptureInfo_v3)
REFUSE(cuGraphMemsetNodeGetParams)
REFUSE(cuGraphChildGraphNodeGetGraph)
REFUSE(cuGraphMemAllocNodeGetParams)
REFUSE(cuGraphMemFreeNodeGetParams)
REFUSE(cuGraphClone)
REFUSE(cuGraphNodeFindInClone)
REFUSE(cuGraphDestroy)
REFUSE(cuGraphKernelNodeSetParams)
REFUSE(cuGraphExecKernelNodeSetParams)
REFUSE(cuGraphExecChildGraphNodeSetParams)
