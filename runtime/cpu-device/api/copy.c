// The HIP calls that copy and set memory. Each is a special case of a box of rows and slices.
#include "api/memory.h"
#include "api/stream.h"

#if HIP_VERSION_MAJOR * 100 + HIP_VERSION_MINOR >= 700
#define CONST_FROM_HIP_7 const
#else
#define CONST_FROM_HIP_7
#endif

typedef struct {
  char *start;
  size_t pitch, slice_pitch;
} place_t;

typedef struct {
  hipExtent extent; // The width is in bytes.
  place_t to, from;
  uint32_t pattern, pattern_bytes; // 0 bytes in a copy.
} transfer_t;

static void fill_row(char *row, size_t bytes, const transfer_t *fill) {
  if (fill->pattern_bytes == 1) {
    fill_bytes(row, fill->pattern, bytes);
    return;
  }
  copy_bytes(row, &fill->pattern, fill->pattern_bytes);
  for (size_t done = fill->pattern_bytes; done < bytes; done *= 2)
    copy_bytes(row + done, row, smaller(done, bytes - done));
}

static char *row_at(place_t place, size_t y, size_t z) {
  return place.start + z * place.slice_pitch + y * place.pitch;
}

static void run_transfer(const void *data) {
  const transfer_t *transfer = data;
  for (size_t z = 0; z < transfer->extent.depth; ++z) {
    for (size_t y = 0; y < transfer->extent.height; ++y) {
      char *row = row_at(transfer->to, y, z);
      if (transfer->pattern_bytes)
        fill_row(row, transfer->extent.width, transfer);
      else
        copy_bytes(row, row_at(transfer->from, y, z), transfer->extent.width);
    }
  }
}

// What starts in a known block must end in it.
static hipError_t check_place(place_t place, hipExtent extent) {
  REQUIRE(place.start, hipErrorInvalidValue);
  REQUIRE(extent.width <= place.pitch, hipErrorInvalidPitchValue);
  block_t block = block_at(place.start);
  unsigned __int128 span = (unsigned __int128)(extent.depth - 1) * place.slice_pitch +
                           (unsigned __int128)(extent.height - 1) * place.pitch + extent.width;
  uint64_t room = block.range.start + block.range.bytes - (uintptr_t)place.start;
  REQUIRE(!block.kind || block.kind == REGISTERED || span <= room, hipErrorInvalidValue);
  return hipSuccess;
}

static hipError_t start_transfer(const transfer_t *transfer, hipStream_t stream) {
  hipExtent extent = transfer->extent;
  if (!extent.width || !extent.height || !extent.depth)
    return require_stream(stream);
  TRY(check_place(transfer->to, extent));
  if (!transfer->pattern_bytes)
    TRY(check_place(transfer->from, extent));
  return submit(stream, run_transfer, transfer, sizeof *transfer);
}

static hipError_t copy(place_t to, place_t from, hipExtent extent, hipMemcpyKind kind,
                       hipStream_t stream) {
  enum { DEVICE_TO_DEVICE_WITHOUT_UNITS = 1024 };
  REQUIRE((unsigned)kind <= hipMemcpyDefault || (unsigned)kind == DEVICE_TO_DEVICE_WITHOUT_UNITS,
          hipErrorInvalidMemcpyDirection);
  return start_transfer(&(transfer_t){.extent = extent, .to = to, .from = from}, stream);
}

static place_t place_in(hipPitchedPtr box, hipPos at) {
  place_t place = {box.ptr, box.pitch, box.pitch * box.ysize};
  if (box.ptr)
    place.start = row_at(place, at.y, at.z) + at.x;
  return place;
}

HIP_API hipMemcpy3DAsync(const hipMemcpy3DParms *request, hipStream_t stream) {
  REQUIRE(request && !request->srcArray && !request->dstArray, hipErrorInvalidValue);
  return copy(place_in(request->dstPtr, request->dstPos),
              place_in(request->srcPtr, request->srcPos), request->extent, request->kind, stream);
}

HIP_API hipMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream) {
  return copy((place_t){to, to_pitch, 0}, (place_t){(char *)from, from_pitch, 0},
              (hipExtent){width, height, 1}, kind, stream);
}

HIP_API hipMemcpyAsync(void *to, const void *from, size_t bytes, hipMemcpyKind kind,
                       hipStream_t stream) {
  return hipMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

HIP_API hipMemcpyWithStream(void *to, const void *from, size_t bytes, hipMemcpyKind kind,
                            hipStream_t stream) {
  return hipMemcpyAsync(to, from, bytes, kind, stream);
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

HIP_API hipMemcpyToSymbolAsync(const void *symbol, const void *from, size_t bytes, size_t offset,
                               hipMemcpyKind kind, hipStream_t stream) {
  char *to;
  REQUIRE(kind != hipMemcpyDeviceToHost && kind != hipMemcpyHostToHost,
          hipErrorInvalidMemcpyDirection);
  TRY(find_in_symbol(&to, symbol, bytes, offset));
  return hipMemcpyAsync(to, from, bytes, kind, stream);
}

HIP_API hipMemcpyFromSymbolAsync(void *to, const void *symbol, size_t bytes, size_t offset,
                                 hipMemcpyKind kind, hipStream_t stream) {
  char *from;
  REQUIRE(kind != hipMemcpyHostToDevice && kind != hipMemcpyHostToHost,
          hipErrorInvalidMemcpyDirection);
  TRY(find_in_symbol(&from, symbol, bytes, offset));
  return hipMemcpyAsync(to, from, bytes, kind, stream);
}

static hipError_t fill(place_t to, hipExtent extent, uint32_t pattern, uint32_t pattern_bytes,
                       hipStream_t stream) {
  return start_transfer(&(transfer_t){extent, to, {0}, pattern, pattern_bytes}, stream);
}

HIP_API hipMemset3DAsync(hipPitchedPtr box, int value, hipExtent extent, hipStream_t stream) {
  return fill(place_in(box, (hipPos){0}), extent, value, 1, stream);
}

HIP_API hipMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                         hipStream_t stream) {
  return fill((place_t){to, pitch, 0}, (hipExtent){width, height, 1}, value, 1, stream);
}

// clang-format off
#define UNWRAP(...) __VA_ARGS__

// The call that waits is the other one on the null stream.
#define WAITING(name, parameters, ...)                                                             \
  HIP_API name parameters { return name##Async(__VA_ARGS__, NULL); }

#define BOTH(name, parameters, call, ...)                                                          \
  HIP_API name##Async(UNWRAP parameters, hipStream_t stream) { return call; }                      \
  WAITING(name, parameters, __VA_ARGS__)

#define DIRECTED_COPY(name, source)                                                                \
  BOTH(name, (void *to, source from, size_t bytes),                                                \
       hipMemcpyAsync(to, from, bytes, hipMemcpyDefault, stream), to, from, bytes)

#define ELEMENT_FILL(name, type, bytes)                                                            \
  BOTH(name, (void *to, type value, size_t count),                                                 \
       count > SIZE_MAX / bytes ? noted(hipErrorInvalidValue)                                      \
       : fill((place_t){to, count * bytes, 0}, (hipExtent){count * bytes, 1, 1}, value, bytes, stream), \
       to, value, count)

DIRECTED_COPY(hipMemcpyHtoD, CONST_FROM_HIP_7 void *)
DIRECTED_COPY(hipMemcpyDtoH, void *)
DIRECTED_COPY(hipMemcpyDtoD, void *)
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
