// Marks an object as built for the CPU device, so that a link can tell it from one for an AMD GPU
// even while its kernels are bitcode. The driver includes this before every such HIP source.
#if defined(__HIP__) && !defined(__HIP_DEVICE_COMPILE__)
#pragma clang system_header
extern "C" __attribute__((weak, visibility("hidden"))) const char __cpu_device_object = 0;
#endif
