// Three buffers of 1 MiB are released at once, and live on in their sub-buffers. Two of those are
// released later, and the program still holds the third at exit.
// RUN: %clang -g %s -lOpenCL -o %t
// RUN: env POCL_CACHE_DIR=%t.cache gpu-memprof run -q -o %t.prof -- %t && %expect %t.prof
#define CL_TARGET_OPENCL_VERSION 200
#include "../device/Inputs/library.h"

#include <CL/cl.h>

static cl_context context;
static cl_mem parts[3];

int main(void) {
  cl_platform_id platform;
  cl_device_id device;
  OK(clGetPlatformIDs(1, &platform, NULL));
  OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_buffer_region region = {0, 4096};
  for (int i = 0; i < 3; i++) {
    // EXPECT-NEXT: space=opencl peak_bytes=3145728 frees=2 leaks.reachable.blocks=1
    cl_mem whole = clCreateBuffer(context, 0, 1 << 20, NULL, NULL);
    parts[i] = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    OK(clReleaseMemObject(whole));
  }
  OK(clReleaseMemObject(parts[0]) | clReleaseMemObject(parts[1]));
}
