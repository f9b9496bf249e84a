// The functions of OpenCL 1.0 to 3.0 that the runtime stands in front of.
#include "blocks/tracked_block.h"
#include "gpu/adapters/interpose.h"
#include "gpu/adapters/opencl_objects.h"

enum { CL_PLATFORM_NOT_FOUND = -1001 };

// Drivers do not call the loader's functions, so a nested call is from a callback of the program's.
#define IS_RECORDED(call) true
#define API_VERSIONS NULL
#define NOTE_RESULT(call, result)

static void *no_library(int *error) {
  if (error)
    *error = CL_PLATFORM_NOT_FOUND;
  return NULL;
}

#define AFTER(name, action, ...)                                                                   \
  INTERPOSE(int, CL_PLATFORM_NOT_FOUND, name, int, , if (!result) { action; }, __VA_ARGS__)
#define RETURNING(name, action, ...)                                                               \
  INTERPOSE(                                                                                       \
      void *, no_library(error), name, int, , if (result) { action; }, __VA_ARGS__,                \
      (int *, error))

// A call that is not recorded. What the driver allocates inside it is still charged to it.
#define DRIVER_CALL_ONLY(name, ...) AFTER(name, , __VA_ARGS__)

#define CREATE(name, ...) RETURNING(name, cl_created(call.site, result), __VA_ARGS__)
#define CREATE_MEMORY(name, ...)                                                                   \
  RETURNING(name, cl_memory_created(call.site, result, flags, host), __VA_ARGS__, (void *, host))

// A release that the driver refuses, of a handle that is not open, is a second release.
#define COUNTED(Kind)                                                                              \
  AFTER(clRetain##Kind, cl_retained(handle), (void *, handle))                                     \
  INTERPOSE(int, CL_PLATFORM_NOT_FOUND, clRelease##Kind, bool,                                     \
            state = cl_releasing(call.site, handle),                                               \
            if (result && !state) block_close(call.site, (uintptr_t)handle), (void *, handle))

#define WAITS (unsigned, wait_count), (void *const *, waits), (void **, event)
#define MAKES_EVENT cl_created(call.site, event ? *event : NULL)
#define ENQUEUE(name, action, ...)                                                                 \
  AFTER(name, MAKES_EVENT; action, (void *, queue), ##__VA_ARGS__, WAITS)
#define ENQUEUE_MAP(name, ...)                                                                     \
  RETURNING(name, MAKES_EVENT; cl_mapped(memory), (void *, queue), (void *, memory), BLOCKING,     \
                               (uint64_t, flags), __VA_ARGS__, WAITS)

#define READ(bytes) (cl_add_to_memory(memory, 0, bytes), cl_add_to_address(host, bytes, 0))
#define WRITE(bytes) (cl_add_to_memory(memory, bytes, 0), cl_add_to_address(host, 0, bytes))
#define COPY(bytes) (cl_add_to_memory(from, 0, bytes), cl_add_to_memory(to, bytes, 0))

#define CONTEXT (void *, context)
#define FLAGS (uint64_t, flags)
#define BLOCKING (unsigned, is_blocking)
#define SIZES(name) (const size_t *, name)
#define PITCHES(name) (size_t, name##_row_pitch), (size_t, name##_slice_pitch)
#define DEVICES (unsigned, device_count), (void *const *, devices)
#define NOTIFY (void *, callback), (void *, callback_data)
#define OBJECTS (unsigned, count), (void *const *, objects)

#define TRANSFERS(Verb, action)                                                                    \
  ENQUEUE(clEnqueue##Verb##Buffer, action(bytes), (void *, memory), BLOCKING, (size_t, offset),    \
          (size_t, bytes), (void *, host))                                                         \
  ENQUEUE(clEnqueue##Verb##BufferRect, action(cl_region_bytes(NULL, region)), (void *, memory),    \
          BLOCKING, SIZES(origin), SIZES(host_origin), SIZES(region), PITCHES(memory),             \
          PITCHES(host), (void *, host))                                                           \
  ENQUEUE(clEnqueue##Verb##Image, action(cl_region_bytes(memory, region)), (void *, memory),       \
          BLOCKING, SIZES(origin), SIZES(region), PITCHES(host), (void *, host))

// clang-format off
COUNTED(Context)
COUNTED(CommandQueue)
COUNTED(MemObject)
COUNTED(Sampler)
COUNTED(Program)
COUNTED(Kernel)
COUNTED(Event)

CREATE(clCreateContext, (const void *, properties), DEVICES, NOTIFY)
CREATE(clCreateContextFromType, (const void *, properties), (uint64_t, type), NOTIFY)
CREATE(clCreateCommandQueue, CONTEXT, (void *, device), FLAGS)
CREATE(clCreateCommandQueueWithProperties, CONTEXT, (void *, device), (const void *, properties))
CREATE(clCreateSampler, CONTEXT, (unsigned, is_normalized), (unsigned, mode), (unsigned, filter))
CREATE(clCreateSamplerWithProperties, CONTEXT, (const void *, properties))
CREATE(clCreateProgramWithSource, CONTEXT, (unsigned, count), (const char **, texts), SIZES(lengths))
CREATE(clCreateProgramWithBinary, CONTEXT, DEVICES, SIZES(lengths), (const void *, binaries),
       (int *, statuses))
CREATE(clCreateProgramWithBuiltInKernels, CONTEXT, DEVICES, (const char *, names))
CREATE(clCreateProgramWithIL, CONTEXT, (const void *, code), (size_t, bytes))
CREATE(clLinkProgram, CONTEXT, DEVICES, (const char *, options), OBJECTS, NOTIFY)
CREATE(clCreateKernel, (void *, program), (const char *, name))
CREATE(clCloneKernel, (void *, kernel))
CREATE(clCreateUserEvent, CONTEXT)
INTERPOSE(int, CL_PLATFORM_NOT_FOUND, clCreateKernelsInProgram, unsigned,
          count = count ? count : &state,
          for (unsigned i = 0; !result && kernels && i < *count; i++) cl_created(call.site, kernels[i]),
          (void *, program), (unsigned, room), (void **, kernels), (unsigned *, count))

CREATE_MEMORY(clCreateBuffer, CONTEXT, FLAGS, (size_t, bytes))
CREATE_MEMORY(clCreateBufferWithProperties, CONTEXT, (const void *, properties), FLAGS,
              (size_t, bytes))
CREATE_MEMORY(clCreateImage, CONTEXT, FLAGS, (const void *, format), (const void *, shape))
CREATE_MEMORY(clCreateImageWithProperties, CONTEXT, (const void *, properties), FLAGS,
              (const void *, format), (const void *, shape))
CREATE_MEMORY(clCreateImage2D, CONTEXT, FLAGS, (const void *, format), (size_t, width),
              (size_t, height), (size_t, row_pitch))
CREATE_MEMORY(clCreateImage3D, CONTEXT, FLAGS, (const void *, format), (size_t, width),
              (size_t, height), (size_t, depth), PITCHES(host))
RETURNING(clCreateSubBuffer, cl_memory_created(call.site, result, 0, NULL),
          (void *, buffer), FLAGS, (unsigned, type), (const void *, region))
RETURNING(clCreatePipe, cl_memory_created(call.site, result, 0, NULL), CONTEXT, FLAGS,
          (unsigned, packet_bytes), (unsigned, packets), (const void *, properties))

INTERPOSE(void *, NULL, clSVMAlloc, int, ,
          if (result) block_open(call.site, PROF_OPENCL, (uintptr_t)result, bytes, 0),
          CONTEXT, FLAGS, (size_t, bytes), (unsigned, alignment))
INTERPOSE_VOID(clSVMFree, if (address) block_close(call.site, (uintptr_t)address), CONTEXT,
               (void *, address))
// A callback takes over the freeing.
INTERPOSE(int, CL_PLATFORM_NOT_FOUND, clEnqueueSVMFree, int,
          for (unsigned i = 0; objects && !callback && i < count; i++) cl_releasing(call.site, objects[i]),
          if (!result) MAKES_EVENT, (void *, queue), OBJECTS, NOTIFY, WAITS)

TRANSFERS(Read, READ)
TRANSFERS(Write, WRITE)
ENQUEUE(clEnqueueCopyBuffer, COPY(bytes), (void *, from), (void *, to), (size_t, from_offset),
        (size_t, to_offset), (size_t, bytes))
ENQUEUE(clEnqueueCopyBufferRect, COPY(cl_region_bytes(NULL, region)), (void *, from), (void *, to),
        SIZES(from_origin), SIZES(to_origin), SIZES(region), PITCHES(from), PITCHES(to))
ENQUEUE(clEnqueueCopyImage, COPY(cl_region_bytes(from, region)), (void *, from), (void *, to),
        SIZES(from_origin), SIZES(to_origin), SIZES(region))
ENQUEUE(clEnqueueCopyImageToBuffer, COPY(cl_region_bytes(from, region)), (void *, from),
        (void *, to), SIZES(origin), SIZES(region), (size_t, offset))
ENQUEUE(clEnqueueCopyBufferToImage, COPY(cl_region_bytes(to, region)), (void *, from), (void *, to),
        (size_t, offset), SIZES(origin), SIZES(region))
ENQUEUE(clEnqueueFillBuffer, cl_add_to_memory(to, bytes, 0), (void *, to), (const void *, pattern),
        (size_t, pattern_bytes), (size_t, offset), (size_t, bytes))
ENQUEUE(clEnqueueFillImage, cl_add_to_memory(to, cl_region_bytes(to, region), 0), (void *, to),
        (const void *, color), SIZES(origin), SIZES(region))
ENQUEUE(clEnqueueSVMMemcpy, (cl_add_to_address(from, 0, bytes), cl_add_to_address(to, bytes, 0)),
        BLOCKING, (void *, to), (const void *, from), (size_t, bytes))
ENQUEUE(clEnqueueSVMMemFill, cl_add_to_address(to, bytes, 0), (void *, to), (const void *, pattern),
        (size_t, pattern_bytes), (size_t, bytes))
ENQUEUE_MAP(clEnqueueMapBuffer, (size_t, offset), (size_t, bytes))
ENQUEUE_MAP(clEnqueueMapImage, SIZES(origin), SIZES(region), (size_t *, row_pitch),
            (size_t *, slice_pitch))

ENQUEUE(clEnqueueNDRangeKernel, cl_launched(kernel, dimensions, items, group), (void *, kernel),
        (unsigned, dimensions), SIZES(offset), SIZES(items), SIZES(group))
ENQUEUE(clEnqueueTask, cl_launched(kernel, 0, NULL, NULL), (void *, kernel))
ENQUEUE(clEnqueueNativeKernel, , (void *, function), (void *, arguments), (size_t, bytes), OBJECTS,
        (const void **, addresses))
ENQUEUE(clEnqueueUnmapMemObject, , (void *, memory), (void *, address))
ENQUEUE(clEnqueueMigrateMemObjects, , OBJECTS, FLAGS)
ENQUEUE(clEnqueueSVMMap, , BLOCKING, FLAGS, (void *, address), (size_t, bytes))
ENQUEUE(clEnqueueSVMUnmap, , (void *, address))
ENQUEUE(clEnqueueSVMMigrateMem, , OBJECTS, SIZES(sizes), FLAGS)
ENQUEUE(clEnqueueMarkerWithWaitList, )
ENQUEUE(clEnqueueBarrierWithWaitList, )
AFTER(clEnqueueMarker, MAKES_EVENT, (void *, queue), (void **, event))

DRIVER_CALL_ONLY(clGetPlatformIDs, (unsigned, room), (void **, platforms), (unsigned *, count))
DRIVER_CALL_ONLY(clGetDeviceIDs, (void *, platform), (uint64_t, type), (unsigned, room), (void **, devices),
        (unsigned *, count))
DRIVER_CALL_ONLY(clBuildProgram, (void *, program), DEVICES, (const char *, options), NOTIFY)
DRIVER_CALL_ONLY(clCompileProgram, (void *, program), DEVICES, (const char *, options), OBJECTS,
        (const char **, header_names), NOTIFY)
DRIVER_CALL_ONLY(clGetProgramInfo, (void *, program), (unsigned, what), (size_t, room), (void *, value),
        (size_t *, bytes))
DRIVER_CALL_ONLY(clSetKernelArg, (void *, kernel), (unsigned, index), (size_t, bytes), (const void *, value))
DRIVER_CALL_ONLY(clSetKernelArgSVMPointer, (void *, kernel), (unsigned, index), (const void *, address))
DRIVER_CALL_ONLY(clSetEventCallback, (void *, event), (int, state_wanted), NOTIFY)
DRIVER_CALL_ONLY(clWaitForEvents, OBJECTS)
DRIVER_CALL_ONLY(clFlush, (void *, queue))
DRIVER_CALL_ONLY(clFinish, (void *, queue))
// clang-format on
