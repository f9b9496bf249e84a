// CUDA's runtime API is made of HIP's calls. The two give an error the same number.
#pragma once

#include "api/hip.h"
#include "cuda/cuda_abi.h"

#define CUDA_API EXPORT hipError_t

// CUDA 13 gave several calls the parameters of their later forms. Such a call is defined with whole
// words where the versions differ.
bool is_cuda_13(void);

// What a stream means to a call that ends in _ptsz.
#define PER_THREAD(stream) ((stream) ? (stream) : hipStreamPerThread)
