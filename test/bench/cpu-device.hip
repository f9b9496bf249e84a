// Prints the CPU time of one launch of each kernel, over all threads; cpu-device.sh runs it.
// usage: a.out             on the HIP device
//        a.out KERNELS     on the first OpenCL device, from the source file KERNELS
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <hip/hip_runtime.h>

#include "cpu-device-kernels.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <functional>
#include <iterator>
#include <string>
#include <sys/resource.h>
#include <vector>

constexpr int items = 1 << 20, side = 512;
constexpr size_t bytes = items * sizeof(float);

// All of a is 1 and all of b is 2, so every element of a result is the same.
struct workload {
  const char *name, *kernel_name;
  void (*kernel)(const float *, const float *, float *, int);
  dim3 groups, group_size;
  int argument, repeats, results;
  float result;
};

static const workload workloads[] = {
    {"triad", "triad", triad, items / GROUP_SIZE, GROUP_SIZE, items, 20, items, 1 + 3 * 2},
    {"barrier_sum", "barrier_sum", barrier_sum, items / GROUP_SIZE, GROUP_SIZE, items, 3,
     items / GROUP_SIZE, (1 + 2) * GROUP_SIZE},
    {"tiled_product", "tiled_product", tiled_product, dim3(side / TILE, side / TILE),
     dim3(TILE, TILE), side, 1, side * side, 2 * side},
    {"one_work_item", "triad", triad, 1, 1, 1, 100000, 1, 1 + 3 * 2},
};

static void require(bool holds, const char *what) {
  if (!holds) {
    fprintf(stderr, "the benchmark failed: %s\n", what);
    exit(1);
  }
}

// `launch` runs the kernel a number of times and waits for it.
static void measure(const workload &work, const std::function<void(int)> &launch,
                    const std::function<void(float *)> &fetch) {
  double best_ms = 1e9;
  for (int round = 0; round < 10; ++round) {
    clock_t start = clock();
    launch(work.repeats);
    best_ms = std::min(best_ms, 1e3 * (clock() - start) / CLOCKS_PER_SEC / work.repeats);
  }
  std::vector<float> out(items);
  fetch(out.data());
  require(std::count(&out[0], &out[0] + work.results, work.result) == work.results, work.name);
  printf("%s %g\n", work.name, best_ms);
}

static long peak_kib() {
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

static void run_hip() {
  float *buffers[3];
  for (int i = 0; i < 3; ++i) {
    std::vector<float> values(items, i + 1);
    require(!hipMalloc(&buffers[i], bytes) &&
                !hipMemcpy(buffers[i], values.data(), bytes, hipMemcpyHostToDevice),
            "hipMalloc");
  }
  long before_kib = 0;
  for (const workload &work : workloads) {
    auto launch = [&](int repeats) {
      for (int i = 0; i < repeats; ++i)
        work.kernel<<<work.groups, work.group_size>>>(buffers[0], buffers[1], buffers[2],
                                                      work.argument);
      require(!hipDeviceSynchronize() && !hipGetLastError(), "a launch");
    };
    before_kib = peak_kib();
    measure(work, launch, [&](float *out) {
      require(!hipMemcpy(out, buffers[2], bytes, hipMemcpyDeviceToHost), "hipMemcpy");
    });
  }
  fprintf(stderr, "A million launches raised the peak memory by %ld KiB.\n",
          peak_kib() - before_kib);
}

static void run_opencl(const char *path) {
  cl_platform_id platform;
  cl_device_id device;
  require(!clGetPlatformIDs(1, &platform, nullptr) &&
              !clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr),
          "no OpenCL device; install pocl-opencl-icd");
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
  std::ifstream file(path);
  std::string source(std::istreambuf_iterator<char>(file), {});
  const char *text = source.c_str();
  cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
  require(!clBuildProgram(program, 1, &device, "", nullptr, nullptr), "clBuildProgram");
  cl_mem buffers[3];
  for (int i = 0; i < 3; ++i) {
    std::vector<float> values(items, i + 1);
    buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, values.data(), nullptr);
  }
  for (const workload &work : workloads) {
    cl_kernel kernel = clCreateKernel(program, work.kernel_name, nullptr);
    for (int i = 0; i < 3; ++i)
      clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]);
    clSetKernelArg(kernel, 3, sizeof(int), &work.argument);
    const size_t local[] = {work.group_size.x, work.group_size.y};
    const size_t global[] = {work.groups.x * local[0], work.groups.y * local[1]};
    auto launch = [&](int repeats) {
      for (int i = 0; i < repeats; ++i)
        clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, global, local, 0, nullptr, nullptr);
      require(!clFinish(queue), "a launch");
    };
    measure(work, launch, [&](float *out) {
      clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, bytes, out, 0, nullptr, nullptr);
    });
  }
}

int main(int argc, char **argv) {
  if (argc > 1)
    run_opencl(argv[1]);
  else
    run_hip();
}
