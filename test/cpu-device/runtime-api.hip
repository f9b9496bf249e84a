// The runtime API answers as HIP's does, with two devices of 16 MiB each.
// RUN: %hip_cpu -O1 %s -o %t
// RUN: %hip_cpu -O1 -nogpuinc --cuda-device-only -c %S/Inputs/module.hip -o %t.co
// RUN: head -c 5000 %t.co >%t.cut
// RUN: env GPU_MEMPROF_CPU_DEVICES=2 GPU_MEMPROF_CPU_MEMORY_MIB=16 GPU_MEMPROF_CPU_UNITS=many \
// RUN:   %t %t.co %t.cut 2>&1 | FileCheck %s
// CHECK: GPU_MEMPROF_CPU_UNITS=many is not a number from 1 to 1024; using
#include "Inputs/expect.h"

#include <cstring>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

__device__ int counter = 5;
__constant__ int steps[2] = {1, 2};
__managed__ int everywhere = 30;

__global__ __launch_bounds__(64) void step(int index) {
  atomicAdd(&counter, steps[index]);
  atomicAdd(&everywhere, 1);
}

static int read_counter() {
  int value;
  OK(hipMemcpyFromSymbol(&value, counter, sizeof value));
  return value;
}

static void symbols_are_per_device() {
  int ten = 10;
  OK(hipMemcpyToSymbol(steps, &ten, sizeof ten, sizeof(int)));
  FAILS(hipMemcpyToSymbol(steps, &ten, sizeof ten, 5), hipErrorInvalidValue);
  FAILS(hipMemcpyToSymbol(ten, &ten, sizeof ten), hipErrorInvalidSymbol);
  step<<<2, 3>>>(1);
  EXPECT(read_counter() == 5 + 6 * 10);
  OK(hipSetDevice(1));
  step<<<2, 3>>>(1);
  EXPECT(read_counter() == 5 + 6 * 2 && everywhere == 30 + 12);
  FAILS(hipSetDevice(2), hipErrorInvalidDevice);
  OK(hipSetDevice(0));
}

static void bad_launches() {
  step<<<0, 1>>>(0);
  EXPECT(hipGetLastError() == hipErrorInvalidConfiguration);
  OK(hipGetLastError());
  step<<<1, 1025>>>(0);
  EXPECT(hipGetLastError() == hipErrorInvalidConfiguration);
  step<<<1, 65>>>(0);
  EXPECT(hipGetLastError() == hipErrorLaunchFailure);
  step<<<1, 1, 65537>>>(0);
  EXPECT(hipGetLastError() == hipErrorInvalidValue);
  FAILS(hipLaunchKernel((void *)read_counter, 1, 1, nullptr, 0, nullptr),
        hipErrorInvalidDeviceFunction);
  EXPECT(!strcmp(hipGetErrorName(hipErrorOutOfMemory), "hipErrorOutOfMemory"));
}

static void memory_is_bounded() {
  char *big, *more, *blocks[3000];
  size_t free_bytes, total_bytes;
  OK(hipMalloc(&big, 10 << 20));
  FAILS(hipMalloc(&more, 7 << 20), hipErrorOutOfMemory);
  FAILS(hipMalloc(&more, SIZE_MAX), hipErrorOutOfMemory);
  OK(hipMemGetInfo(&free_bytes, &total_bytes));
  EXPECT(!more && free_bytes == 6 << 20 && total_bytes == 16 << 20);
  FAILS(hipMemset(big + 1, 0, 10 << 20), hipErrorInvalidValue);
  FAILS(hipMemcpy(big, big, 1, (hipMemcpyKind)9), hipErrorInvalidMemcpyDirection);
  FAILS(hipFree(big + 256), hipErrorInvalidValue);
  OK(hipFree(big));
  FAILS(hipFree(big), hipErrorInvalidValue);

  for (size_t i = 0; i < 3000; ++i)
    OK(hipMalloc(&blocks[i], i + 1));
  for (size_t n = 0, i = 0; n < 3000; ++n, i = (i + 7) % 3000) {
    void *start;
    OK(hipMemGetAddressRange(&start, &total_bytes, blocks[i] + i));
    EXPECT(start == blocks[i] && total_bytes == i + 1 && (uintptr_t)start % 256 == 0);
    OK(hipFree(start));
  }
  OK(hipMalloc(&big, 16 << 20));
  OK(hipDeviceReset());
  OK(hipMalloc(&big, 16 << 20));
  OK(hipFree(big));
}

static void rows_keep_their_pitch() {
  char *rows, text[7] = "";
  size_t pitch;
  OK(hipMallocPitch((void **)&rows, &pitch, 3, 2));
  OK(hipMemcpy2D(rows, pitch, "abcdef", 3, 3, 2, hipMemcpyHostToDevice));
  OK(hipMemsetD16(rows + pitch, 'x' | 'y' << 8, 1));
  OK(hipMemcpy2D(text, 3, rows, pitch, 3, 2, hipMemcpyDeviceToHost));
  EXPECT(pitch == 256 && !strcmp(text, "abcxyf"));
  FAILS(hipMemcpy2D(text, 2, rows, pitch, 3, 2, hipMemcpyDeviceToHost), hipErrorInvalidPitchValue);
}

static void streams_and_graphs() {
  hipStream_t stream;
  hipEvent_t start, stop;
  hipGraph_t graph;
  hipGraphExec_t instance;
  float milliseconds;
  OK(hipStreamCreate(&stream));
  OK(hipEventCreate(&start));
  OK(hipEventCreate(&stop));
  OK(hipEventRecord(start, stream));
  FAILS(hipEventElapsedTime(&milliseconds, start, stop), hipErrorInvalidHandle);
  OK(hipLaunchHostFunc(stream, [](void *) { usleep(2000); }, nullptr));
  OK(hipEventRecord(stop, stream));
  OK(hipEventSynchronize(stop));
  OK(hipEventElapsedTime(&milliseconds, start, stop));
  EXPECT(milliseconds >= 2);

  int before = read_counter();
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  step<<<1, 4, 0, stream>>>(0);
  OK(hipStreamEndCapture(stream, &graph));
  OK(hipGraphInstantiate(&instance, graph, nullptr, nullptr, 0));
  OK(hipGraphDestroy(graph));
  EXPECT(read_counter() == before);
  OK(hipGraphLaunch(instance, stream));
  OK(hipGraphLaunch(instance, stream));
  OK(hipStreamSynchronize(stream));
  EXPECT(read_counter() == before + 8);
  OK(hipStreamDestroy(stream));
  FAILS(hipStreamSynchronize(stream), hipErrorContextIsDestroyed);
}

static void threads_and_forks() {
  int before = read_counter(), status;
  auto launch = [] {
    for (int i = 0; i < 100; ++i)
      step<<<10, 10>>>(0);
  };
  std::thread other(launch);
  launch();
  other.join();
  finish();
  if (fork() == 0) {
    launch();
    _exit(read_counter() != before + 30000);
  }
  EXPECT(wait(&status) > 0 && status == 0 && read_counter() == before + 20000);
}

static void modules(const char *path, const char *cut_path) {
  hipModule_t module;
  hipFunction_t function;
  FAILS(hipModuleLoad(&module, "/no/such/file"), hipErrorFileNotFound);
  FAILS(hipModuleLoad(&module, cut_path), hipErrorInvalidImage);
  OK(hipModuleLoad(&module, path));
  FAILS(hipModuleGetFunction(&function, module, "absent"), hipErrorNotFound);
  OK(hipModuleGetFunction(&function, module, "add"));
  struct {
    char amount;
    int *sum;
  } packed = {3, zeros<int>(1)};
  size_t bytes = sizeof packed;
  void *values[] = {&packed.amount, &packed.sum}, *bias;
  void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                   HIP_LAUNCH_PARAM_END};
  OK(hipModuleLaunchKernel(function, 2, 1, 1, 5, 1, 1, 0, nullptr, values, nullptr));
  OK(hipModuleGetGlobal(&bias, nullptr, module, "bias"));
  OK(hipMemsetD32(bias, 100, 1));
  OK(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  finish();
  EXPECT(*packed.sum == 10 * 3 + 103);
  OK(hipModuleUnload(module));
}

int main(int, char **argv) {
  hipDeviceProp_t properties;
  OK(hipGetDeviceProperties(&properties, 1));
  EXPECT(!strcmp(properties.gcnArchName, "gfx90a") && properties.major == 9 && !properties.minor);
  symbols_are_per_device();
  bad_launches();
  memory_is_bounded();
  rows_keep_their_pitch();
  streams_and_graphs();
  threads_and_forks();
  modules(argv[1], argv[2]);
}
