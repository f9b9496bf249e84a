// A plain program takes libcuda's functions as libcudart_static.a and cuBLAS do, or one by one from
// dlsym, from libcudart, or by linking. Each way gives the same profile.
// RUN: %mock_libcuda
// DEFINE: %{build} = %clang -g -I%S/Inputs -I%inputs %s -o %t -Wl,-rpath,%t.d
// DEFINE: %{check} = gpu-memprof run -o %t.prof -- %t && %expect %t.prof
// RUN: %{build} && %{check}
// RUN: %{build} -DBY_SYMBOL && %{check}
// RUN: %{build} -DBY_RUNTIME %t.d/libcuda.so.1 && %{check}
// RUN: %{build} -DLINKED %t.d/libcuda.so.1 && %{check}
// RUN: gpu-memprof report %t.prof | FileCheck %s
// CHECK: cuMemAlloc_v2 returned CUDA_ERROR_OUT_OF_MEMORY (2)
//
// One launch of 3 groups of 64, and two of the graph; the capture itself runs nothing.
// EXPECT-PROFILE: dispatches=3 dispatches.0.kernel=scale dispatches.0.grid.0=192
// EXPECT-PROFILE: dispatches.1.kernel=gemm dispatches.2.kernel=gemm dispatches.2.grid.0=192
// The most that is live is 1,000 + 8,192 bytes.
// EXPECT-PROFILE: peaks.device.bytes=9192
#include "check.h"
#include "libcuda.h"

#include <dlfcn.h>

#define OK(call) REQUIRE((call) == 0)
#define DECLARE(name, symbol, ...) int (*name)(__VA_ARGS__);
static struct {
  DRIVER_CALLS(DECLARE)
} driver;

static void load_driver(void) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  REQUIRE(library);
#if defined LINKED
#define TAKE(name, symbol, ...)                                                                    \
  int symbol(__VA_ARGS__);                                                                         \
  driver.name = symbol;
#elif defined BY_RUNTIME
  int cudaGetDriverEntryPoint(const char *, void *, uint64_t, int *);
#define TAKE(name, ...) OK(cudaGetDriverEntryPoint(#name, &driver.name, 0, NULL));
#elif defined BY_SYMBOL
#define TAKE(name, symbol, ...) driver.name = dlsym(library, #symbol);
#else
  int (*get)(const char *, void *, int, uint64_t, int *) = dlsym(library, "cuGetProcAddress_v2");
  OK(get("cuGetProcAddress", &get, 12000, 0, NULL));
#define TAKE(name, ...) OK(get(#name, &driver.name, 13000, 0, NULL));
#endif
  DRIVER_CALLS(TAKE)
}

NOINLINE static void lose(size_t bytes) {
  void *volatile lost;
  OK(driver.cuMemAlloc((void **)&lost, bytes));
  lost = NULL;
}

int main(void) {
  static char host[1000], stream, first_context, second_context;
  static void *buffer, *kept, *graph, *instance;
  load_driver();
  OK(driver.cuInit(0) || driver.cuCtxSetCurrent(&first_context));
  REQUIRE(driver.cuMemAlloc(&buffer, SIZE_MAX / 2) == OUT_OF_MEMORY); // EXPECT: contexts=0

  // Each launch of the graph copies out 2 slices of 3 rows of 10 bytes.
  // EXPECT-NEXT: space=device frees=1 copied_in=1000 copied_out=120 device=absent
  OK(driver.cuMemAlloc(&buffer, 1000));
  OK(driver.cuMemcpyHtoD(buffer, host, 1000));
  struct config config = {{3, 1, 1}, {64, 1, 1}, .stream = &stream};
  OK(driver.cuLaunchKernelEx(&config, "scale", (void *[]){&buffer}, NULL));

  struct box box = {
      {.type = DEVICE_MEMORY, .host = host, .device = buffer, .pitch = 20, .height = 5},
      {.type = HOST_MEMORY, .host = host, .device = buffer, .pitch = 10, .height = 3},
      10,
      3,
      2};
  OK(driver.cuStreamBeginCapture(&stream, 0));
  OK(driver.cuLaunchKernelEx(&config, "gemm", (void *[]){&buffer}, NULL));
  OK(driver.cuMemcpy3DAsync(&box, &stream));
  OK(driver.cuStreamEndCapture(&stream, &graph));
  OK(driver.cuGraphInstantiateWithFlags(&instance, graph, 0));
  OK(driver.cuGraphLaunch(instance, &stream) || driver.cuGraphLaunch(instance, &stream));

  void *range = (void *)0x300000000;
  OK(driver.cuMemMap(range, 8192, 0, 1, 0)); // EXPECT: space=device bytes_allocated=8192 frees=1
  OK(driver.cuMemUnmap(range, 8192) || driver.cuMemFree(buffer));

  // A context takes only its own buffers with it.
  OK(driver.cuMemAlloc(&kept, 100)); // EXPECT: space=device frees=0 leaks.reachable.bytes=100
  lose(200);                         // EXPECT: space=device frees=0 leaks.definitely.bytes=200
  OK(driver.cuCtxSetCurrent(&second_context));
  OK(driver.cuMemAlloc(&buffer, 300)); // EXPECT: space=device frees=1 finding!=leak
  OK(driver.cuCtxDestroy(&second_context));
}
