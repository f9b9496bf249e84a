// Vector types for NVIDIA GPUs: CUDA has the same names.
#pragma once

#include <vector_functions.h>
