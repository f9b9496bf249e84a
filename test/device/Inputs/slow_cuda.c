// A CUDA runtime that is as asynchronous as the API allows: work runs only when the host waits for
// it. The CPU device then does it. Kernels take the arguments of library.h.
#include "slow_cuda.h"

#include "library.h"

#include <dlfcn.h>
#include <stdint.h>

// Asked of the library itself, so that the profiler's HIP functions do not see the call.
#define HIP(name) ((int (*)())dlsym(dlopen("libgpu-memprof-cpu-device.so", RTLD_LAZY), name))
enum { HIP_DEFAULT_COPY = 4, HIP_UNIT_COUNT = 63, CUDA_WARP_SIZE = 10 };

struct event {
  struct stream *stream;
  uint64_t position;
};

struct work {
  struct work *next;
  enum { WORK_COPY, WORK_SET, WORK_KERNEL, WORK_WAIT } kind;
  void *to;
  const void *from, *kernel;
  size_t bytes;
  int value;
  dim3 grid, group;
  struct event awaited;
};

struct stream {
  struct work *first, *last;
  uint64_t queued, done;
};

int host_waits;
static struct stream null_stream;

static int enqueue(struct stream *stream, struct work work) {
  stream = stream ? stream : &null_stream;
  struct work *copy = malloc(sizeof work);
  *copy = work;
  *(stream->first ? &stream->last->next : &stream->first) = copy;
  stream->last = copy;
  stream->queued++;
  return 0;
}

static void run_until(struct event end) {
  while (end.stream && end.stream->done < end.position) {
    struct work *work = end.stream->first;
    void *arguments[] = {&work->to, &work->from, &work->value};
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
  return enqueue(stream, (struct work){.kind = WORK_KERNEL,
                                       .kernel = kernel,
                                       .to = *(void **)arguments[0],
                                       .from = *(void **)arguments[1],
                                       .value = *(int *)arguments[2],
                                       .grid = grid,
                                       .group = group});
}

int cudaStreamCreate(cudaStream_t *stream) {
  *stream = calloc(1, sizeof **stream);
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
  host_waits++;
  run_until(*event);
  return 0;
}

int cudaStreamSynchronize(cudaStream_t stream) {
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
  HIP("__hipRegisterFunction")(code, handle, symbol, name, -1, NULL, NULL, NULL, NULL, NULL);
}

void __cudaRegisterVar(void *code, void *shadow, char *symbol, char *name, int is_extern,
                       size_t bytes) {
  HIP("__hipRegisterVar")(code, shadow, symbol, name, is_extern, bytes, 0, 0);
}
