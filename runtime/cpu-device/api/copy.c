// The HIP calls that copy and set memory. Each is a special case of a box of rows and slices.
#include "api/copy.h"
#include "api/memory.h"
#include "api/stream.h"
#include "graph/capture.h"

// A larger copy from pageable memory makes its caller wait.
enum { MAX_STAGED_BYTES = 64 << 10 };

// A range that starts in an allocated block must end in that block.
static hipError_t check_place(struct box place, hipExtent extent) {
  REQUIRE(place.start, hipErrorInvalidValue);
  REQUIRE(extent.width <= place.pitch, hipErrorInvalidPitchValue);
  struct block block = block_at(place.start);
  unsigned __int128 span = (unsigned __int128)(extent.depth - 1) * place.slice_pitch +
                           (unsigned __int128)(extent.height - 1) * place.pitch + extent.width;
  uint64_t room = block.range.start + block.range.bytes - (uintptr_t)place.start;
  REQUIRE(!block.kind || block.kind & (REGISTERED | MAPPED) || span <= room, hipErrorInvalidValue);
  return hipSuccess;
}

static bool is_empty(hipExtent extent) {
  return !extent.width || !extent.height || !extent.depth;
}

static struct box place_in(hipPitchedPtr box, hipPos at) {
  struct box place = {box.ptr, box.pitch, box.pitch * box.ysize};
  if (box.ptr)
    place.start = row_at(place, at.y, at.z) + at.x;
  return place;
}

hipError_t prepare_copy(struct action *action, const hipMemcpy3DParms *request) {
  REQUIRE(request && !request->srcArray && !request->dstArray, hipErrorInvalidValue);
  REQUIRE((unsigned)request->kind <= hipMemcpyDefault ||
              request->kind == hipMemcpyDeviceToDeviceNoCU,
          hipErrorInvalidMemcpyDirection);
  struct transfer copy = {.extent = request->extent,
                          .to = place_in(request->dstPtr, request->dstPos),
                          .from = place_in(request->srcPtr, request->srcPos)};
  *action = (struct action){ACTION_TRANSFER, .transfer = copy};
  if (is_empty(copy.extent))
    return hipSuccess;
  TRY(check_place(copy.to, copy.extent));
  return check_place(copy.from, copy.extent);
}

hipError_t prepare_fill(struct action *action, const hipMemsetParams *request) {
  unsigned element_bytes = request->elementSize;
  REQUIRE(element_bytes == 1 || element_bytes == 2 || element_bytes == 4, hipErrorInvalidValue);
  REQUIRE(request->width <= SIZE_MAX / element_bytes, hipErrorInvalidValue);
  size_t row_bytes = request->width * element_bytes;
  struct transfer fill = {.extent = {row_bytes, request->height, 1},
                          .to = {request->dst, request->height > 1 ? request->pitch : row_bytes, 0},
                          .pattern = request->value,
                          .pattern_bytes = element_bytes};
  *action = (struct action){ACTION_TRANSFER, .transfer = fill};
  return is_empty(fill.extent) ? hipSuccess : check_place(fill.to, fill.extent);
}

static bool is_synchronous(hipStream_t stream) {
  return stream == SYNCHRONOUS || stream == SYNCHRONOUS_PER_THREAD;
}

static hipError_t start(hipStream_t stream, const struct action *action,
                        const hipGraphNodeParams *request, bool waits) {
  if (is_synchronous(stream)) {
    TRY(require_no_capture(hipErrorStreamCaptureImplicit));
    stream = stream == SYNCHRONOUS ? NULL : hipStreamPerThread;
  }
  if (is_empty(action->transfer.extent))
    return require_stream(stream);
  return waits ? submit_and_wait(stream, action, request) : submit(stream, action, request);
}

// The device knows no block for a module's variable, so the copy's kind has a say.
static enum block_kind kind_of_side(const char *address, bool is_said_to_be_on_device) {
  enum block_kind kind = block_at(address).kind;
  return !kind && is_said_to_be_on_device ? DEVICE : kind;
}

// A synchronous copy within the device does not wait. Any copy is done with pageable memory when
// its call returns.
static hipError_t start_copy(hipMemcpy3DParms copy, hipStream_t stream, bool must_wait) {
  struct action action;
  TRY(prepare_copy(&action, &copy));
  bool is_within = copy.kind == hipMemcpyDeviceToDevice || copy.kind == hipMemcpyDeviceToDeviceNoCU;
  enum block_kind to =
      kind_of_side(action.transfer.to.start, is_within || copy.kind == hipMemcpyHostToDevice);
  enum block_kind from =
      kind_of_side(action.transfer.from.start, is_within || copy.kind == hipMemcpyDeviceToHost);
  action.reads_early = !must_wait && !from && copy.kind == hipMemcpyHostToDevice &&
                       copy.extent.height == 1 && copy.extent.depth == 1 &&
                       copy.extent.width <= MAX_STAGED_BYTES;
  bool waits = must_wait ? to != DEVICE || from != DEVICE : (!to || !from) && !action.reads_early;
  hipGraphNodeParams request = {hipGraphNodeTypeMemcpy, .memcpy.copyParams = copy};
  return start(stream, &action, &request, waits);
}

static hipMemcpy3DParms copy_of_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                                     size_t width, size_t height, hipMemcpyKind kind) {
  return (hipMemcpy3DParms){.dstPtr = {to, to_pitch, width, height},
                            .srcPtr = {(void *)from, from_pitch, width, height},
                            .extent = {width, height, 1},
                            .kind = kind};
}

hipMemcpy3DParms copy_of_bytes(void *to, const void *from, size_t bytes, hipMemcpyKind kind) {
  return copy_of_rows(to, bytes, from, bytes, bytes, 1, kind);
}

HIP_API hipMemcpy3DAsync(const hipMemcpy3DParms *request, hipStream_t stream) {
  REQUIRE(request, hipErrorInvalidValue);
  return start_copy(*request, stream, is_synchronous(stream));
}

HIP_API hipMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream) {
  hipMemcpy3DParms copy = copy_of_rows(to, to_pitch, from, from_pitch, width, height, kind);
  return hipMemcpy3DAsync(&copy, stream);
}

HIP_API hipMemcpyAsync(void *to, const void *from, size_t bytes, hipMemcpyKind kind,
                       hipStream_t stream) {
  return hipMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

HIP_API hipMemcpyWithStream(void *to, const void *from, size_t bytes, hipMemcpyKind kind,
                            hipStream_t stream) {
  return start_copy(copy_of_bytes(to, from, bytes, kind), stream, true);
}

HIP_API hipMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device, size_t bytes,
                           hipStream_t stream) {
  REQUIRE(is_device(to_device) && is_device(from_device), hipErrorInvalidDevice);
  return hipMemcpyAsync(to, from, bytes, hipMemcpyDefault, stream);
}

static hipError_t find_in_symbol(char **address, const void *symbol, size_t bytes, size_t offset) {
  size_t size;
  TRY(hipGetSymbolSize(&size, symbol));
  TRY(hipGetSymbolAddress((void **)address, symbol));
  REQUIRE(offset <= size && bytes <= size - offset, hipErrorInvalidValue);
  *address += offset;
  return hipSuccess;
}

hipError_t copy_to_symbol(hipMemcpy3DParms *copy, const void *symbol, const void *from,
                          size_t bytes, size_t offset, hipMemcpyKind kind) {
  char *to;
  REQUIRE(kind != hipMemcpyDeviceToHost && kind != hipMemcpyHostToHost,
          hipErrorInvalidMemcpyDirection);
  TRY(find_in_symbol(&to, symbol, bytes, offset));
  return ANSWER(copy, copy_of_bytes(to, from, bytes, kind));
}

hipError_t copy_from_symbol(hipMemcpy3DParms *copy, void *to, const void *symbol, size_t bytes,
                            size_t offset, hipMemcpyKind kind) {
  char *from;
  REQUIRE(kind != hipMemcpyHostToDevice && kind != hipMemcpyHostToHost,
          hipErrorInvalidMemcpyDirection);
  TRY(find_in_symbol(&from, symbol, bytes, offset));
  return ANSWER(copy, copy_of_bytes(to, from, bytes, kind));
}

HIP_API hipMemcpyToSymbolAsync(const void *symbol, const void *from, size_t bytes, size_t offset,
                               hipMemcpyKind kind, hipStream_t stream) {
  hipMemcpy3DParms copy;
  TRY(copy_to_symbol(&copy, symbol, from, bytes, offset, kind));
  return hipMemcpy3DAsync(&copy, stream);
}

HIP_API hipMemcpyFromSymbolAsync(void *to, const void *symbol, size_t bytes, size_t offset,
                                 hipMemcpyKind kind, hipStream_t stream) {
  hipMemcpy3DParms copy;
  TRY(copy_from_symbol(&copy, to, symbol, bytes, offset, kind));
  return hipMemcpy3DAsync(&copy, stream);
}

// As in ROCm, a synchronous set does not wait if it starts where a block of device memory does.
static hipError_t start_fill(const struct action *action, hipMemsetParams fill,
                             hipStream_t stream) {
  struct block block = block_at(fill.dst);
  bool starts_device_block = block.kind == DEVICE && block.range.start == (uintptr_t)fill.dst;
  hipGraphNodeParams request = {hipGraphNodeTypeMemset, .memset = fill};
  return start(stream, action, &request, is_synchronous(stream) && !starts_device_block);
}

static hipError_t fill_elements(void *to, unsigned value, unsigned element_bytes, size_t count,
                                hipStream_t stream) {
  hipMemsetParams fill = {
      .dst = to, .elementSize = element_bytes, .value = value, .width = count, .height = 1};
  struct action action;
  TRY(prepare_fill(&action, &fill));
  return start_fill(&action, fill, stream);
}

// A node's parameters have no depth, so there the slices count as further rows.
HIP_API hipMemset3DAsync(hipPitchedPtr box, int value, hipExtent extent, hipStream_t stream) {
  struct transfer transfer = {extent, place_in(box, (hipPos){0}), .pattern = value,
                              .pattern_bytes = 1};
  if (!is_empty(extent))
    TRY(check_place(transfer.to, extent));
  hipMemsetParams fill = {.dst = box.ptr,
                          .elementSize = 1,
                          .value = value,
                          .pitch = box.pitch,
                          .width = extent.width,
                          .height = extent.height * extent.depth};
  return start_fill(&(struct action){ACTION_TRANSFER, .transfer = transfer}, fill, stream);
}

HIP_API hipMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                         hipStream_t stream) {
  return hipMemset3DAsync((hipPitchedPtr){to, pitch, width, height}, value,
                          (hipExtent){width, height, 1}, stream);
}

// clang-format off
#define UNWRAP(...) __VA_ARGS__

#define WAITING(name, parameters, ...)                                                             \
  HIP_API name parameters { return name##Async(__VA_ARGS__, SYNCHRONOUS); }

#define BOTH(name, parameters, call, ...)                                                          \
  HIP_API name##Async(UNWRAP parameters, hipStream_t stream) { return call; }                      \
  WAITING(name, parameters, __VA_ARGS__)

#define DIRECTED_COPY(name, source, kind)                                                          \
  BOTH(name, (void *to, source from, size_t bytes),                                                \
       hipMemcpyAsync(to, from, bytes, kind, stream), to, from, bytes)

#define ELEMENT_FILL(name, type, bytes)                                                            \
  BOTH(name, (void *to, type value, size_t count),                                                 \
       fill_elements(to, value, bytes, count, stream), to, value, count)

DIRECTED_COPY(hipMemcpyHtoD, const void *, hipMemcpyHostToDevice)
DIRECTED_COPY(hipMemcpyDtoH, void *, hipMemcpyDeviceToHost)
DIRECTED_COPY(hipMemcpyDtoD, void *, hipMemcpyDeviceToDevice)
ELEMENT_FILL(hipMemset, int, 1)
ELEMENT_FILL(hipMemsetD8, unsigned char, 1)
ELEMENT_FILL(hipMemsetD16, unsigned short, 2)
ELEMENT_FILL(hipMemsetD32, int, 4)
WAITING(hipMemcpy, (void *to, const void *from, size_t bytes, hipMemcpyKind kind), to, from, bytes, kind)
WAITING(hipMemcpy2D, (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                      size_t height, hipMemcpyKind kind),
        to, to_pitch, from, from_pitch, width, height, kind)
WAITING(hipMemcpy3D, (const hipMemcpy3DParms *request), request)
WAITING(hipMemcpyPeer, (void *to, int to_device, const void *from, int from_device, size_t bytes),
        to, to_device, from, from_device, bytes)
WAITING(hipMemcpyToSymbol, (const void *symbol, const void *from, size_t bytes, size_t offset,
                            hipMemcpyKind kind), symbol, from, bytes, offset, kind)
WAITING(hipMemcpyFromSymbol, (void *to, const void *symbol, size_t bytes, size_t offset,
                              hipMemcpyKind kind), to, symbol, bytes, offset, kind)
WAITING(hipMemset2D, (void *to, size_t pitch, int value, size_t width, size_t height),
        to, pitch, value, width, height)
WAITING(hipMemset3D, (hipPitchedPtr box, int value, hipExtent extent), box, value, extent)
// clang-format on
