// Tells the CPU device which CUDA the program was built with, since some calls depend on it. The
// driver includes this before every source that it builds against CUDA for that device.
#if !defined(__CUDA_ARCH__) && !defined(__ASSEMBLER__)
#pragma clang system_header
#ifdef __cplusplus
extern "C"
#endif
    __attribute__((weak, visibility("default"))) void __cpu_device_set_cuda_version(int version);

// It runs before the program's own constructors, which may call CUDA.
__attribute__((constructor(101))) static void __cpu_device_tell_cuda_version(void) {
  if (__cpu_device_set_cuda_version)
    __cpu_device_set_cuda_version(__CPU_DEVICE_CUDA_VERSION);
}
#endif
