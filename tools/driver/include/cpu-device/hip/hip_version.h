// Tells the CPU device which HIP the program was built with, since some answers depend on it.
#include_next <hip/hip_version.h>

#if !defined(GPU_MEMPROF_HIP_VERSION_H) && !defined(__HIP_DEVICE_COMPILE__) &&                     \
    !defined(__ASSEMBLER__)
#define GPU_MEMPROF_HIP_VERSION_H
#ifdef __cplusplus
extern "C"
#endif
    __attribute__((weak, visibility("default"))) void __cpu_device_set_hip_version(int version);

// It runs before the program's own constructors, which may call HIP.
__attribute__((constructor(101))) static void __cpu_device_tell_hip_version(void) {
  if (__cpu_device_set_hip_version)
    __cpu_device_set_hip_version(HIP_VERSION);
}
#endif
