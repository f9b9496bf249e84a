// Stands in front of the calls that allocate and free device memory. Copies and sets need nothing:
// a placed buffer's address is a device pointer to them.
#include "place.h"

enum { ERROR_UNKNOWN = 999 }; // In both runtimes.

struct extent {
  size_t width, height, depth;
};
struct pitched {
  void *address;
  size_t pitch, width, height;
};

typedef int (*allocate_rows_function)(void **, size_t *, size_t, size_t);

#define PASS_ON(name, ...)                                                                         \
  static __typeof(&name) _Atomic cached;                                                           \
  if (!cached)                                                                                     \
    cached = (__typeof(&name))next_function(#name);                                                \
  __typeof(&name) next = cached;                                                                   \
  return next ? next(__VA_ARGS__) : ERROR_UNKNOWN

// The runtime is asked for one row, so that the pitch is the one that it would have chosen.
static bool place_rows(const struct runtime_names *names, const char *allocate_name,
                       const char *free_name, struct pitched *rows, size_t depth) {
  allocate_rows_function allocate = (allocate_rows_function)next_function(allocate_name);
  int (*release)(void *) = next_function(free_name);
  void *row;
  size_t bytes;
  if (!allocate || !release || !rows->width || allocate(&row, &rows->pitch, rows->width, 1) != 0)
    return false;
  release(row);
  return !__builtin_mul_overflow(rows->pitch, rows->height, &bytes) &&
         !__builtin_mul_overflow(bytes, depth, &bytes) &&
         place_buffer(names, &rows->address, bytes);
}

// A graph's allocations and frees are the graph's business.
static bool runs_at_once(const char *query_name, void *stream) {
  int (*is_capturing)(void *, int *) = next_function(query_name);
  int status = 0;
  return !is_capturing || (is_capturing(stream, &status) == 0 && !status);
}

// Host memory cannot be freed in a stream's order, so the host waits for the stream.
static bool free_after(const struct runtime_names *names, const char *wait_name, void *address,
                       void *stream, int *result) {
  int (*wait)(void *) = next_function(wait_name);
  *result = wait(stream);
  return *result != 0 || free_placed(names, address, result);
}

#define PLAIN_CALLS(api)                                                                           \
  REPLACEABLE int api##Malloc(void **out, size_t bytes) {                                          \
    if (is_placing() && place_buffer(&(api), out, bytes))                                          \
      return 0;                                                                                    \
    PASS_ON(api##Malloc, out, bytes);                                                              \
  }                                                                                                \
  REPLACEABLE int api##MallocPitch(void **out, size_t *pitch, size_t width, size_t height) {       \
    struct pitched rows = {.width = width, .height = height};                                      \
    if (is_placing() && out && pitch &&                                                            \
        place_rows(&(api), #api "MallocPitch", #api "Free", &rows, 1)) {                           \
      *out = rows.address;                                                                         \
      *pitch = rows.pitch;                                                                         \
      return 0;                                                                                    \
    }                                                                                              \
    PASS_ON(api##MallocPitch, out, pitch, width, height);                                          \
  }                                                                                                \
  REPLACEABLE int api##Malloc3D(struct pitched *out, struct extent size) {                         \
    struct pitched rows = {.width = size.width, .height = size.height};                            \
    if (is_placing() && out &&                                                                     \
        place_rows(&(api), #api "MallocPitch", #api "Free", &rows, size.depth)) {                  \
      *out = rows;                                                                                 \
      return 0;                                                                                    \
    }                                                                                              \
    PASS_ON(api##Malloc3D, out, size);                                                             \
  }                                                                                                \
  REPLACEABLE int api##Free(void *address) {                                                       \
    int result;                                                                                    \
    if (free_placed(&(api), address, &result))                                                     \
      return result;                                                                               \
    PASS_ON(api##Free, address);                                                                   \
  }                                                                                                \
  REPLACEABLE int api##DeviceReset(void) {                                                         \
    forget_placed(&(api));                                                                         \
    PASS_ON(api##DeviceReset);                                                                     \
  }

#define STREAM_CALLS(api, suffix)                                                                  \
  REPLACEABLE int api##MallocAsync##suffix(void **out, size_t bytes, void *stream) {               \
    if (is_placing() && runs_at_once(#api "StreamIsCapturing" #suffix, stream) &&                  \
        place_buffer(&(api), out, bytes))                                                          \
      return 0;                                                                                    \
    PASS_ON(api##MallocAsync##suffix, out, bytes, stream);                                         \
  }                                                                                                \
  REPLACEABLE int api##FreeAsync##suffix(void *address, void *stream) {                            \
    int result;                                                                                    \
    if (is_placed(address) && runs_at_once(#api "StreamIsCapturing" #suffix, stream) &&            \
        free_after(&(api), #api "StreamSynchronize" #suffix, address, stream, &result))            \
      return result;                                                                               \
    PASS_ON(api##FreeAsync##suffix, address, stream);                                              \
  }

static const struct runtime_names hip = {"hipHostMalloc",           "hipHostFree",
                                         "hipHostGetDevicePointer", "hipGetDevice",
                                         "hipPeekAtLastError",      "hipGetLastError"};
static const struct runtime_names cuda = {
    "cudaHostAlloc", "cudaFreeHost",        "cudaHostGetDevicePointer",
    "cudaGetDevice", "cudaPeekAtLastError", "cudaGetLastError"};

PLAIN_CALLS(hip)
STREAM_CALLS(hip, )
PLAIN_CALLS(cuda)
STREAM_CALLS(cuda, )
STREAM_CALLS(cuda, _ptsz)
