// HIP for NVIDIA GPUs: the runtime API and the kernel language, in terms of CUDA.
#pragma once
#include <cuda_runtime.h>
