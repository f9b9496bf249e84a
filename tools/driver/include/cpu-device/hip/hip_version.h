// Tells the CPU device which HIP the program was built with, since some answers depend on it.
#include_next <hip/hip_version.h>

#if !defined(GPU_MEMPROF_HIP_VERSION_H) && !defined(__HIP_DEVICE_COMPILE__) &&                     \
    !defined(__ASSEMBLER__)
#define GPU_MEMPROF_HIP_VERSION_H
#ifdef __cplusplus
extern "C"
#endif
    __attribute__((weak, visibility("default"))) const int __cpu_device_hip_version = HIP_VERSION;
#endif
