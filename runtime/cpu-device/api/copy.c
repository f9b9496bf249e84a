// The HIP calls that copy and set memory. Each is a special case of a box of rows and slices.
#include "api/memory.h"
#include "api/stream.h"

struct box {
  char *start;
  size_t pitch, slice_pitch;
};

struct transfer {
  hipExtent extent; // The width is in bytes.
  struct box to, from;
  uint32_t pattern, pattern_bytes; // 0 bytes in a copy.
};

static void fill_row(char *row, size_t bytes, const struct transfer *fill) {
  if (fill->pattern_bytes == 1) {
    fill_bytes(row, fill->pattern, bytes);
    return;
  }
  copy_bytes(row, &fill->pattern, fill->pattern_bytes);
  for (size_t done = fill->pattern_bytes; done < bytes; done *= 2)
    copy_bytes(row + done, row, smaller(done, bytes - done));
}

static char *row_at(struct box place, size_t y, size_t z) {
  return place.start + z * place.slice_pitch + y * place.pitch;
}

static void run_transfer(const void *data) {
  const struct transfer *transfer = data;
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

// A range that starts in a known block must end in that block.
static hipError_t check_place(struct box place, hipExtent extent) {
  REQUIRE(place.start, hipErrorInvalidValue);
  REQUIRE(extent.width <= place.pitch, hipErrorInvalidPitchValue);
  struct block block = block_at(place.start);
  unsigned __int128 span = (unsigned __int128)(extent.depth - 1) * place.slice_pitch +
                           (unsigned __int128)(extent.height - 1) * place.pitch + extent.width;
  uint64_t room = block.range.start + block.range.bytes - (uintptr_t)place.start;
  REQUIRE(!block.kind || block.kind == REGISTERED || span <= room, hipErrorInvalidValue);
  return hipSuccess;
}

static hipError_t start_transfer(const struct transfer *transfer, hipStream_t stream) {
  hipExtent extent = transfer->extent;
  if (!extent.width || !extent.height || !extent.depth)
    return require_stream(stream);
  TRY(check_place(transfer->to, extent));
  if (!transfer->pattern_bytes)
    TRY(check_place(transfer->from, extent));
  return submit(stream, run_transfer, transfer, sizeof *transfer);
}

static hipError_t copy(struct box to, struct box from, hipExtent extent, hipMemcpyKind kind,
                       hipStream_t stream) {
  REQUIRE((unsigned)kind <= hipMemcpyDefault || kind == hipMemcpyDeviceToDeviceNoCU,
          hipErrorInvalidMemcpyDirection);
  return start_transfer(&(struct transfer){.extent = extent, .to = to, .from = from}, stream);
}

static struct box place_in(hipPitchedPtr box, hipPos at) {
  struct box place = {box.ptr, box.pitch, box.pitch * box.ysize};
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
  return copy((struct box){to, to_pitch, 0}, (struct box){(char *)from, from_pitch, 0},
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

static hipError_t fill(struct box to, hipExtent extent, uint32_t pattern, uint32_t pattern_bytes,
                       hipStream_t stream) {
  return start_transfer(&(struct transfer){extent, to, {0}, pattern, pattern_bytes}, stream);
}

HIP_API hipMemset3DAsync(hipPitchedPtr box, int value, hipExtent extent, hipStream_t stream) {
  return fill(place_in(box, (hipPos){0}), extent, value, 1, stream);
}

HIP_API hipMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                         hipStream_t stream) {
  return fill((struct box){to, pitch, 0}, (hipExtent){width, height, 1}, value, 1, stream);
}

// clang-format off
#define UNWRAP(...) __VA_ARGS__

// Each synchronous call is its asynchronous variant on the null stream.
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
       : fill((struct box){to, count * bytes, 0}, (hipExtent){count * bytes, 1, 1}, value, bytes, stream), \
       to, value, count)

DIRECTED_COPY(hipMemcpyHtoD, const void *)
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
