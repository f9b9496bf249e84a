// For real GPUs, where launches overlap: 400 launches on four streams that do not wait for each
// other. Launch i writes 1,000 + i ints to its stream's buffer, so stream s gets 100 * (1,198 + s).
#include "library.h"

#include <hip/hip_runtime.h>

__global__ void fill(int *to, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    to[i] = i;
}

int main() {
  int *buffers[4];
  hipStream_t streams[4];
  OK(hipMalloc(&buffers[0], 8000)); // EXPECT: device.bytes_written=479200
  OK(hipMalloc(&buffers[1], 8000)); // EXPECT: device.bytes_written=479600
  OK(hipMalloc(&buffers[2], 8000)); // EXPECT: device.bytes_written=480000
  OK(hipMalloc(&buffers[3], 8000)); // EXPECT: device.bytes_written=480400
  for (hipStream_t &stream : streams)
    OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  for (int i = 0; i < 400; ++i)
    fill<<<1, 32, 0, streams[i % 4]>>>(buffers[i % 4], 1000 + i);
  OK(hipDeviceSynchronize());
}
