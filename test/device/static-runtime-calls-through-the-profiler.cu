// nvcc builds this with libcudart_static.a. That runtime starts only on NVIDIA's own driver, so the
// mock has no card. Its refusal reaches the program, and the profiler sees it on the way.
// REQUIRES: full-suite, cuda-toolkit
// RUN: %mock_libcuda && %cuda_root/bin/nvcc %s -o %t
// RUN: env NO_CARD=1 LD_LIBRARY_PATH=%t.d %t > %t.plain
// RUN: env NO_CARD=1 LD_LIBRARY_PATH=%t.d gpu-memprof run -o %t.prof -- %t | diff - %t.plain
// RUN: gpu-memprof report %t.prof | FileCheck %s
// CHECK: cuInit returned CUDA_ERROR_NO_DEVICE (100)
#include <stdio.h>

int main() {
  void *buffer;
  puts(cudaGetErrorName(cudaMalloc(&buffer, 64)));
}
