// With a default stream for each thread, the calls have other names, and the null stream can be
// captured. The kernel runs once directly; each of its 64 work-items reads and writes one int.
// RUN: %hip_cpu -O1 -fgpu-memprof -fgpu-default-stream=per-thread %s -o %t
// RUN: llvm-nm -Du %t | grep hipLaunchKernel_spt
// RUN: %profile %t && %expect %t.prof
#include "expect.h"

__global__ void increment(int *values) {
  values[threadIdx.x] += 1;
}

int main() {
  int *counted, *replayed = zeros<int>(64), result[64];
  OK(hipMalloc(&counted, sizeof result)); // EXPECT: dispatch.0.reads=64 dispatch.0.writes=64
  OK(hipMemset(counted, 0, sizeof result));
  increment<<<1, 64>>>(counted);
  OK(hipMemcpyAsync(result, counted, sizeof result, hipMemcpyDeviceToHost, nullptr));
  OK(hipStreamSynchronize(nullptr));
  EXPECT(result[0] == 1 && result[63] == 1);

  // HIP 5.2 has no such variant of the capturing calls.
#ifdef hipStreamBeginCapture
  hipStream_t stream = nullptr;
#else
  hipStream_t stream = hipStreamPerThread;
#endif
  hipGraph_t graph;
  hipGraphExec_t instance;
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  increment<<<1, 64>>>(replayed);
  OK(hipStreamEndCapture(stream, &graph));
  EXPECT(replayed[0] == 0);
  OK(hipGraphInstantiate(&instance, graph, nullptr, nullptr, 0));
  OK(hipGraphLaunch(instance, stream));
  finish();
  EXPECT(replayed[0] == 1);
}
