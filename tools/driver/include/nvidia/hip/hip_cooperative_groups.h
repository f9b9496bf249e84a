// Cooperative groups for NVIDIA GPUs: CUDA has the same names.
#pragma once

#include <cooperative_groups.h>
