cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CXX HIP)

add_library(table STATIC table.cpp)
add_executable(app app.hip)
target_link_libraries(app PRIVATE table)

if(WITH_PACKAGE)
  find_package(GpuMemprof 0.1 REQUIRED)
  gpu_memprof_instrument(table)
  gpu_memprof_instrument(app)
endif()
