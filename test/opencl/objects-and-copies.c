// One run on PoCL, built by plain clang, uses each kind of object. The sums stand beside the calls.
// RUN: %clang -g %s -lOpenCL -o %t
// RUN: env POCL_CACHE_DIR=%t.cache gpu-memprof run -o %t.prof -- %t && %expect %t.prof
// EXPECT-PROFILE: dispatches=3 dispatches.0.kernel=bump dispatches.0.measured=false
// EXPECT-PROFILE: dispatches.0.grid.0=16 dispatches.0.workgroup.0=4
#define CL_TARGET_OPENCL_VERSION 200
#include "../device/Inputs/library.h"

#include <CL/cl.h>

static cl_context context;
static cl_command_queue queue;
static char host[1024];

static void buffers(void) {
  // 256 at its creation + 16 + 2 * 3 * 4 in, and 32 + 64 + 8 out.
  // EXPECT-NEXT: space=opencl bytes_allocated=256 copied_in=296 copied_out=104 device=absent
  cl_mem a = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 256, host, NULL);
  // EXPECT-NEXT: space=opencl bytes_allocated=512 copied_in=192 frees=1 finding!=never-read
  cl_mem b = clCreateBuffer(context, 0, 512, NULL, NULL);
  size_t zero[3] = {0};
  OK(clEnqueueWriteBuffer(queue, a, CL_TRUE, 0, 16, host, 0, NULL, NULL));
  OK(clEnqueueWriteBufferRect(queue, a, CL_TRUE, zero, zero, (size_t[]){2, 3, 4}, 0, 0, 0, 0, host,
                              0, NULL, NULL));
  OK(clEnqueueReadBuffer(queue, a, CL_TRUE, 0, 32, host, 0, NULL, NULL));
  OK(clEnqueueCopyBuffer(queue, a, b, 0, 0, 64, 0, NULL, NULL));
  OK(clEnqueueFillBuffer(queue, b, host, 4, 0, 128, 0, NULL, NULL));

  // A sub-buffer has no bytes of its own.
  cl_buffer_region region = {0, 128};
  // EXPECT-NEXT: space=opencl bytes_allocated=0 copied_out=0 frees=1
  cl_mem part = clCreateSubBuffer(a, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
  OK(clEnqueueReadBuffer(queue, part, CL_TRUE, 0, 8, host, 0, NULL, NULL));

  // EXPECT-NEXT: space=opencl copied_in=absent
  cl_mem mapped = clCreateBuffer(context, 0, 64, NULL, NULL);
  void *view = clEnqueueMapBuffer(queue, mapped, CL_TRUE, CL_MAP_WRITE, 0, 64, 0, 0, 0, NULL);
  OK(clEnqueueUnmapMemObject(queue, mapped, view, 0, NULL, NULL));
  OK(clFinish(queue));
  OK(clReleaseMemObject(part) | clReleaseMemObject(a) | clReleaseMemObject(b));
  OK(clReleaseMemObject(mapped));
}

static void images_and_svm(void) {
  cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 4};
  // 8 * 4 pixels of 4 bytes, of which 3 * 2 are written.
  // EXPECT-NEXT: space=opencl bytes_allocated=128 copied_in=24 frees=1
  cl_mem image = clCreateImage(context, 0, &format, &shape, NULL, NULL);
  OK(clEnqueueWriteImage(queue, image, CL_TRUE, (size_t[3]){0}, (size_t[]){3, 2, 1}, 0, 0, host, 0,
                         NULL, NULL));
  OK(clReleaseMemObject(image));

  // EXPECT-NEXT: space=opencl bytes_allocated=1000 copied_in=40 copied_out=10 frees=1
  char *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 1000, 0);
  OK(clEnqueueSVMMemcpy(queue, CL_TRUE, shared + 100, host, 40, 0, NULL, NULL));
  OK(clEnqueueSVMMemcpy(queue, CL_TRUE, host, shared, 10, 0, NULL, NULL));
  clSVMFree(context, shared);
}

static void release_when_done(cl_event event, cl_int status, void *unused) {
  (void)status, (void)unused;
  OK(clReleaseEvent(event));
}

static void kernels_and_events(void) {
  const char *text = "kernel void bump(global int *v) { v[get_global_id(0)] += 1; }";
  // EXPECT-NEXT: space=opencl frees=1
  cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
  OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  cl_kernel kernel;
  OK(clCreateKernelsInProgram(program, 1, &kernel, NULL)); // EXPECT: space=opencl allocs=1 frees=1
  cl_mem values = clCreateBuffer(context, 0, 64, NULL, NULL);
  OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &values));

  size_t items = 16, group = 4;
  cl_event event;
#define LAUNCH OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, &event))
  LAUNCH; // EXPECT: space=opencl live_blocks=1 finding=leak
  OK(clRetainEvent(event) | clReleaseEvent(event));
  LAUNCH; // EXPECT: space=opencl live_blocks=0
  OK(clRetainEvent(event) | clReleaseEvent(event) | clReleaseEvent(event));
  LAUNCH; // EXPECT: space=opencl live_blocks=0
  OK(clFinish(queue));
  OK(clSetEventCallback(event, CL_COMPLETE, release_when_done, NULL));
  OK(clReleaseMemObject(values) | clReleaseKernel(kernel) | clReleaseProgram(program));
}

int main(void) {
  cl_platform_id platform;
  cl_device_id device;
  OK(clGetPlatformIDs(1, &platform, NULL));
  OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  // EXPECT-NEXT: space=opencl leaks.reachable.blocks=1 finding!=leak
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  // EXPECT-NEXT: space=opencl frees=1
  queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  buffers();
  images_and_svm();
  kernels_and_events();
  OK(clReleaseCommandQueue(queue));
}
