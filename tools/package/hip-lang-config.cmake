# Stands in for ROCm's package of this name where CMake cannot find that one, as on Debian. The
# flag has the drivers supply the headers, device libraries and runtime.
if(NOT TARGET hip-lang::device)
  add_library(hip-lang::device INTERFACE IMPORTED GLOBAL)
  set_target_properties(hip-lang::device PROPERTIES
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:HIP>:-fgpu-memprof-device=auto>"
    INTERFACE_LINK_OPTIONS "$<$<LINK_LANGUAGE:HIP>:-fgpu-memprof-device=auto>")
endif()
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
