cmake_minimum_required(VERSION 3.25)
project(gpu-memprof VERSION 0.1.0 LANGUAGES C CXX ASM)

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  message(FATAL_ERROR "gpu-memprof runs on x86-64 Linux only")
endif()
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
option(GPU_MEMPROF_WERROR "Treat warnings as errors" OFF)

find_package(LLVM REQUIRED CONFIG)
if(LLVM_VERSION_MAJOR LESS 19 OR LLVM_VERSION_MAJOR GREATER 22)
  message(FATAL_ERROR "Found LLVM ${LLVM_PACKAGE_VERSION}, but 19 to 22 is needed: "
                      "pass -DLLVM_DIR=<prefix>/lib/cmake/llvm, or use tools/bootstrap")
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
add_compile_options(-Wall -Wextra $<$<BOOL:${GPU_MEMPROF_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE GPU_MEMPROF_VERSION="${PROJECT_VERSION}")

# The build tree has the shape of an install, so the programs find their parts the same way in both.
set(GPU_MEMPROF_LIBDIR lib/gpu-memprof)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GPU_MEMPROF_LIBDIR})

add_subdirectory(pass)
add_subdirectory(runtime)
add_subdirectory(tools)
add_subdirectory(test)
