// Halves for NVIDIA GPUs: CUDA has the same names.
#pragma once

#include <cuda_fp16.h>
