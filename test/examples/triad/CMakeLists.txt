# A project that is meant for hipcc, and knows nothing of gpu-memprof.
cmake_minimum_required(VERSION 3.21)
project(triad CXX)
if(NOT CMAKE_CXX_COMPILER MATCHES "hipcc$")
  message(FATAL_ERROR "Configure with CXX=hipcc")
endif()

find_package(hip REQUIRED HINTS $ENV{ROCM_PATH})

add_library(kernels STATIC kernels.cpp)
target_link_libraries(kernels PUBLIC hip::device)
add_executable(triad main.cpp)
target_link_libraries(triad PRIVATE kernels)
