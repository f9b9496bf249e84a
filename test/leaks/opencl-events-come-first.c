// 2,000 marker events are never released. They lead, and the driver's own blocks fold away.
// RUN: gcc -g -O2 %s -lOpenCL -o %t && gpu-memprof run -q -o %t.prof %t
// RUN: gpu-memprof leaks %t.prof >%t.out && FileCheck %s <%t.out && test $(wc -l <%t.out) -le 24
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

int main(void) {
  cl_platform_id platform;
  cl_device_id device;
  if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS)
    return 1;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  // CHECK:      1. 2,000 events{{.*}} definitely lost{{.*}} (opencl)
  // CHECK-NEXT:    the driver holds {{.*}} for this call
  // CHECK-NEXT:    clEnqueueMarkerWithWaitList
  // CHECK-NEXT:    main opencl-events-come-first.c:[[#@LINE+3]]
  for (int i = 0; i < 2000; i++) {
    cl_event event;
    clEnqueueMarkerWithWaitList(queue, 0, NULL, &event);
  }
  clFinish(queue);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}
