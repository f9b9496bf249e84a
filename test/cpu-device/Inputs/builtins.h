// Enough of HIP for a small kernel. Its own headers take seconds to compile.
#pragma once

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
