# Kokkos loads it, in a process that has the runtime.
add_library(gpu-memprof-kokkos MODULE tool.c)
target_include_directories(gpu-memprof-kokkos PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_compile_definitions(gpu-memprof-kokkos PRIVATE __GPU_MEMPROF__)
target_link_libraries(gpu-memprof-kokkos PRIVATE ${CMAKE_DL_LIBS})
install(TARGETS gpu-memprof-kokkos DESTINATION ${GPU_MEMPROF_LIBDIR})
