# find_package(GpuMemprof) gives:
#
#   gpu_memprof_instrument(<target> [DETAIL] [DEVICE cpu|amd|nvidia] [DIRECTORY <dir>])
#   GpuMemprof::headers      <gpu_memprof.h>, for targets that are not instrumented
#   GpuMemprof::gpu-memprof  the command, for add_test and add_custom_command
if(TARGET GpuMemprof::headers)
  return()
endif()

set(GPU_MEMPROF_DEVICE "" CACHE STRING "Where instrumented kernels run: cpu, amd or nvidia")

function(_gpu_memprof_import)
  get_filename_component(prefix "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../.." REALPATH)
  add_library(GpuMemprof::headers INTERFACE IMPORTED)
  set_property(TARGET GpuMemprof::headers PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${prefix}/include")
  add_executable(GpuMemprof::gpu-memprof IMPORTED)
  set_property(TARGET GpuMemprof::gpu-memprof PROPERTY IMPORTED_LOCATION "${prefix}/bin/gpu-memprof")
endfunction()
_gpu_memprof_import()

# The target is built by the clang that the plugin fits, whichever compiler the project has.
function(gpu_memprof_instrument target)
  cmake_parse_arguments(PARSE_ARGV 1 arg DETAIL "DEVICE;DIRECTORY" "")
  if(arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES OR NOT TARGET ${target})
    message(FATAL_ERROR "Use gpu_memprof_instrument(<target> [DETAIL] [DEVICE cpu|amd|nvidia] "
                        "[DIRECTORY <dir>]) after the target is added")
  endif()
  get_filename_component(prefix "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../.." REALPATH)
  set(launcher "${prefix}/bin/gpu-memprof-launcher")
  set(runtimes "${prefix}/@GPU_MEMPROF_LIBDIR@/libgpu-memprof.so")

  # CMake always names an architecture, which the drivers would take for the choice of a card.
  if(NOT arg_DEVICE AND GPU_MEMPROF_DEVICE)
    set(arg_DEVICE ${GPU_MEMPROF_DEVICE})
  elseif(NOT arg_DEVICE AND CMAKE_HIP_COMPILER_LOADED AND NOT EXISTS /dev/kfd)
    message(STATUS "No AMD GPU found, so the kernels of ${target} will run on the CPU; "
                   "choose with -DGPU_MEMPROF_DEVICE=cpu|amd|nvidia")
    set(arg_DEVICE cpu)
  endif()
  if(arg_DEVICE)
    list(APPEND launcher -fgpu-memprof-device=${arg_DEVICE})
  endif()
  if(arg_DEVICE STREQUAL cpu)
    list(APPEND runtimes "${prefix}/@GPU_MEMPROF_LIBDIR@/libgpu-memprof-cpu-device.so")
  endif()
  if(arg_DETAIL)
    list(APPEND launcher -fgpu-memprof-detail)
  endif()
  if(arg_DIRECTORY)
    list(APPEND launcher "-fgpu-memprof=${arg_DIRECTORY}")
  endif()

  foreach(language C CXX HIP CUDA)
    set_property(TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER ${launcher})
  endforeach()
  get_target_property(type ${target} TYPE)
  if(NOT type MATCHES "STATIC|OBJECT")
    # HIP has no LINKER_LAUNCHER before CMake 4.1.
    list(JOIN launcher "\" \"" words)
    set_property(TARGET ${target} PROPERTY RULE_LAUNCH_LINK "\"${words}\"")
  endif()
  # The runtime must come before libc in the program, even if only a library is instrumented.
  list(POP_FRONT runtimes profiler)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_OPTIONS
    "SHELL:-Wl,--push-state,--no-as-needed \"${profiler}\" -Wl,--pop-state")
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "${profiler}" ${runtimes})
endfunction()
