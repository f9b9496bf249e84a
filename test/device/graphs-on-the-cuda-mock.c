// CUDA's graphs, against a runtime that does nothing until the host waits. The oracle's build needs a
// clone in each node, so that each way in which that can fail is met. The kernel adds 1 to 10 ints.
//
// RUN: llvm-objcopy --redefine-sym __hipRegisterFunction=__cudaRegisterFunction \
// RUN:   --redefine-sym __hipRegisterVar=__cudaRegisterVar $(%S/Inputs/kernels.sh naive-object)/kernels.o %t.o
// DEFINE: %{mock} = %clang -w -shared -fPIC -I%S/Inputs %S/Inputs/slow_cuda.c %S/Inputs/slow_cuda_graphs.c -o %t.so
// RUN: %{mock} -DVERSION=13000
// RUN: %clang_memprof -fgpu-memprof-device=cpu -I%S/Inputs %s %t.o %t.so -o %t
// RUN: %profile %t && %expect %t.prof
// RUN: %{mock} -DVERSION=12000 && %profile %t && %expect %t.prof
#include "library.h"
#include "slow_cuda_graphs.h"

// EXPECT-PROFILE: dispatches=9 dispatches.2.measured=true dispatches.3.measured=false
// EXPECT-PROFILE: dispatches.4.measured=false dispatches.5.measured=true dispatches.6.kernel=(graph)
// EXPECT-PROFILE: dispatches.7.measured=true dispatches.8.kernel=(graph) notes=0

static cudaStream_t stream;
static void *target, *none;
static int n = 10;
static void *arguments[] = {&target, &none, &n};

static struct cudaKernelNodeParams bump(void *buffer) {
  target = buffer;
  return (struct cudaKernelNodeParams){
      kernel_handle(BUMP), {1, 1, 1}, {GROUP_ITEMS, 1, 1}, .kernelParams = arguments};
}

static int first_int(void *buffer) {
  int value;
  OK(cudaMemcpyAsync(&value, buffer, sizeof value, 2, stream) || cudaStreamSynchronize(stream));
  return value;
}

int main(void) {
  void *a, *b;
  OK(cudaStreamCreate(&stream));
  OK(cudaMalloc(&a, 256)); // EXPECT: space=device device.writes=20 copied_in=120
  // EXPECT-NEXT: space=device device=absent dispatch.2.writes=10 dispatch.5.writes=10
  OK(cudaMalloc(&b, 256));

  // The set of 40 bytes is listed second, and runs first.
  struct graph *graph = new_graph(), *instance;
  struct cudaKernelNodeParams call = bump(a);
  struct node *kernel = add_node(graph, KERNEL_NODE, &call);
  struct cudaMemsetParams set = {a, .elementSize = 4, .width = 10, .height = 1};
  add_edge(add_node(graph, SET_NODE, &set), kernel);
  OK(cudaGraphInstantiate(&instance, graph, 0));
  OK(cudaGraphLaunch(instance, stream) || cudaGraphLaunch(instance, stream));
  call = bump(b);
  OK(cudaGraphExecKernelNodeSetParams(instance, kernel, &call) || cudaMemsetAsync(b, 0, 4, stream));
  OK(cudaGraphDestroy(graph) || cudaGraphLaunch(instance, stream));
  REQUIRE(first_int(a) == 0 && first_int(b) == 1);
  OK(cudaFree(a) || cudaGraphExecDestroy(instance));
  REQUIRE(live_graphs == 0);

  graph = new_graph();
  kernel = add_node(graph, KERNEL_NODE, &call);
  OK(cudaGraphInstantiate(&instance, graph, 0));
  refuses_clones = 1;
  OK(cudaGraphLaunch(instance, stream));
  refuses_clones = 0;
  refuses_to_launch_clones = 1;
  OK(cudaGraphLaunch(instance, stream));
  refuses_to_launch_clones = 0;
  OK(cudaGraphLaunch(instance, stream));
  REQUIRE(first_int(b) == 4);

  // A change through libcuda is not followed, and must not be undone.
  call = bump((int *)b + 1);
  OK(cuGraphExecKernelNodeSetParams_v2(instance, kernel, &call) ||
     cudaGraphLaunch(instance, stream));
  REQUIRE(first_int(b) == 4);
  OK(cudaGraphExecDestroy(instance));

  // A node that cannot be read leaves its neighbour measured.
  add_edge(kernel, add_node(graph, CONDITIONAL_NODE, NULL));
  OK(cudaGraphInstantiate(&instance, graph, 0) || cudaGraphLaunch(instance, stream));
  REQUIRE(first_int(b) == 5);
}
