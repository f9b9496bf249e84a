// A CUDA runtime that is as asynchronous as the API allows: work runs only when the host waits for
// it. The CPU device then does it. Kernels take the arguments of library.h.
#include "slow_cuda.h"

#include "library.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// Asked of the library itself, so that the profiler's HIP functions do not see the call.
#define HIP(name) ((int (*)())dlsym(dlopen("libgpu-memprof-cpu-device.so", RTLD_LAZY), name))
enum {
  HIP_DEFAULT_COPY = 4,
  HIP_UNIT_COUNT = 63,
  CUDA_WARP_SIZE = 10,
  CUDA_OUT_OF_RESOURCES = 701
};

struct event {
  struct stream *stream;
  uint64_t position;
};

struct work {
  struct work *next;
  enum { WORK_COPY, WORK_SET, WORK_KERNEL, WORK_WAIT } kind;
  void *to;
  const void *from, *kernel, *slot;
  size_t bytes;
  int value;
  dim3 grid, group;
  struct event awaited;
};

struct stream {
  struct work *first, *last;
  uint64_t queued, done;
  bool is_the_programs;
};

int host_waits, queued_work, refuses_clones;
const void *last_kernel;
static struct stream null_stream = {.is_the_programs = true};

// The profiler's clones have one more argument.
static const void *clones[64];
static size_t clone_count;

static bool is_clone(const void *kernel) {
  for (size_t i = 0; i < clone_count; i++)
    if (clones[i] == kernel)
      return true;
  return false;
}

static int enqueue(struct stream *stream, struct work work) {
  stream = stream ? stream : &null_stream;
  struct work *copy = malloc(sizeof work);
  *copy = work;
  *(stream->first ? &stream->last->next : &stream->first) = copy;
  stream->last = copy;
  stream->queued++;
  queued_work += stream->is_the_programs;
  return 0;
}

static void run_until(struct event end) {
  while (end.stream && end.stream->done < end.position) {
    struct work *work = end.stream->first;
    void *arguments[] = {&work->to, &work->from, &work->value, &work->slot};
    if (work->kind == WORK_COPY)
      OK(HIP("hipMemcpy")(work->to, work->from, work->bytes, HIP_DEFAULT_COPY));
    else if (work->kind == WORK_SET)
      OK(HIP("hipMemset")(work->to, work->value, work->bytes));
    else if (work->kind == WORK_KERNEL)
      OK(HIP("hipLaunchKernel")(work->kernel, work->grid, work->group, arguments, 0L, NULL));
    else
      run_until(work->awaited);
    end.stream->first = work->next;
    end.stream->done++;
    free(work);
  }
}

int cudaMemcpyAsync(void *to, const void *from, size_t bytes, int kind, cudaStream_t stream) {
  return enqueue(stream, (struct work){.kind = WORK_COPY, .to = to, .from = from, .bytes = bytes});
}

int cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t stream) {
  return enqueue(stream, (struct work){.kind = WORK_SET, .to = to, .bytes = bytes, .value = value});
}

int cudaLaunchKernel(const void *kernel, dim3 grid, dim3 group, void **arguments, size_t shared,
                     cudaStream_t stream) {
  if (is_clone(kernel) && refuses_clones)
    return CUDA_OUT_OF_RESOURCES;
  last_kernel = kernel;
  return enqueue(stream, (struct work){.kind = WORK_KERNEL,
                                       .kernel = kernel,
                                       .slot = is_clone(kernel) ? *(void **)arguments[3] : NULL,
                                       .to = *(void **)arguments[0],
                                       .from = *(void **)arguments[1],
                                       .value = *(int *)arguments[2],
                                       .grid = grid,
                                       .group = group});
}

int cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 group, void **arguments,
                                size_t shared, cudaStream_t stream) {
  enum { COOPERATIVE_LAUNCH_TOO_LARGE = 720 };
  if (is_clone(kernel) && refuses_clones)
    return COOPERATIVE_LAUNCH_TOO_LARGE;
  return cudaLaunchKernel(kernel, grid, group, arguments, shared, stream);
}

int cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  *stream = calloc(1, sizeof **stream);
  return 0;
}

int cudaStreamCreate(cudaStream_t *stream) {
  *stream = calloc(1, sizeof **stream);
  (*stream)->is_the_programs = true;
  return 0;
}

int cudaEventCreateWithFlags(struct event **event, unsigned flags) {
  *event = calloc(1, sizeof **event);
  return 0;
}

int cudaEventRecord(struct event *event, cudaStream_t stream) {
  stream = stream ? stream : &null_stream;
  *event = (struct event){stream, stream->queued};
  return 0;
}

int cudaStreamWaitEvent(cudaStream_t stream, struct event *event, unsigned flags) {
  return enqueue(stream, (struct work){.kind = WORK_WAIT, .awaited = *event});
}

int cudaEventSynchronize(struct event *event) {
  host_waits += event->stream && event->stream->is_the_programs;
  run_until(*event);
  return 0;
}

int cudaStreamSynchronize(cudaStream_t stream) {
  stream = stream ? stream : &null_stream;
  return cudaEventSynchronize(&(struct event){stream, stream->queued});
}

int cudaMalloc(void **address, size_t bytes) {
  return HIP("hipMalloc")(address, bytes);
}

// The memory is kept, for the work that is still queued.
int cudaFree(void *address) {
  return 0;
}

int cudaGetDevice(int *device) {
  return *device = 0;
}

int cudaDeviceGetAttribute(int *value, int attribute, int device) {
  *value = 32;
  return attribute == CUDA_WARP_SIZE ? 0 : HIP("hipDeviceGetAttribute")(value, HIP_UNIT_COUNT, 0);
}

int cudaGetSymbolAddress(void **address, const void *symbol) {
  return HIP("hipGetSymbolAddress")(address, symbol);
}

void __cudaRegisterFunction(void *code, void *handle, char *symbol, char *name) {
  if (strstr(name, "__gpu_memprof_"))
    clones[clone_count++] = handle;
  HIP("__hipRegisterFunction")(code, handle, symbol, name, -1, NULL, NULL, NULL, NULL, NULL);
}

void __cudaRegisterVar(void *code, void *shadow, char *symbol, char *name, int is_extern,
                       size_t bytes) {
  HIP("__hipRegisterVar")(code, shadow, symbol, name, is_extern, bytes, 0, 0);
}
