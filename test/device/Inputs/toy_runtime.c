// A HIP runtime with one address to give out, for tests of the calls around launches. Its kernels do
// nothing, and the n-th takes n milliseconds. It checks that the events it is given are its own.
#define _GNU_SOURCE
#include "toy_runtime.h"

#include "../../Inputs/check.h"

#include <dlfcn.h>

enum { NOT_READY = 600 };

static char memory[4096];
static float now_ms, finished_ms;
static int launches, last_error;
static struct event {
  float ms;
} events[64];
static size_t event_count;

struct toy toy = {.version = VERSION};

static int answer(void) {
  int error = toy.next_error;
  toy.next_error = 0;
  if (error)
    last_error = error;
  return error;
}

int hipMalloc(void **address, size_t bytes) {
  *address = memory;
  return answer();
}

int hipMemMap(void *address, size_t bytes, size_t offset, void *handle, unsigned long long flags) {
  return answer();
}

int hipFree(void *address) {
  void (*hook)(void) = toy.after_free;
  toy.after_free = NULL;
  if (hook)
    hook();
  return answer();
}

int hipMemUnmap(void *address, size_t bytes) {
  return answer();
}

int hipDeviceReset(void) {
  return answer();
}

int hipModuleUnload(void *module) {
  return answer();
}

int hipModuleGetFunction(void **function, void *module, const char *name) {
  *function = &launches;
  return name[0] == 'k' && !name[1] ? 0 : 500;
}

int hipModuleLaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                          unsigned group_x, unsigned group_y, unsigned group_z, unsigned shared,
                          void *stream, void **arguments, void **extra) {
  if (!toy.next_error)
    now_ms += (float)++launches;
  return answer();
}

int hipFuncGetAttribute(int *value, int attribute, void *function) {
  enum { SCRATCH_BYTES = 3, REGISTERS = 4 };
  *value = attribute == SCRATCH_BYTES ? 16 : attribute == REGISTERS ? 10 * VERSION : 0;
  return 0;
}

int hipStreamQuery(void *stream) {
  return finished_ms < now_ms ? NOT_READY : 0;
}

int hipDeviceSynchronize(void) {
  finished_ms = now_ms;
  return answer();
}

int hipEventCreateWithFlags(struct event **event, unsigned flags) {
  REQUIRE(event_count < sizeof events / sizeof *events);
  *event = &events[event_count++];
  return 0;
}

int hipEventRecord(struct event *event, void *stream) {
  REQUIRE(event >= events && event < events + event_count && stream != LEGACY_STREAM);
  event->ms = now_ms;
  toy.events_recorded++;
  return 0;
}

// In HIP these look at the event's stream, which may be gone or capturing, so the profiler must not
// call them.
int hipEventQuery(struct event *event) {
  abort();
}

int hipEventSynchronize(struct event *event) {
  abort();
}

int hipStreamWaitEvent(void *stream, struct event *event, unsigned flags) {
  abort();
}

int hipEventElapsedTime(float *ms, struct event *start, struct event *stop) {
  if (stop->ms > finished_ms)
    return last_error = NOT_READY;
  *ms = stop->ms - start->ms;
  return 0;
}

int hipPeekAtLastError(void) {
  return last_error;
}

int hipGetLastError(void) {
  int error = last_error;
  last_error = 0;
  return error;
}

// As AMD's does, it asks the loader for its own function.
int hipGetProcAddress(const char *name, void **function, int version, uint64_t flags, int *status) {
  Dl_info self;
  REQUIRE(dladdr(memory, &self));
  *function = dlsym(dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD), name);
  return !*function;
}

int hipGetDriverEntryPoint(const char *name, void **function, unsigned long long flags,
                           int *status) {
  return hipGetProcAddress(name, function, 0, flags, status);
}
