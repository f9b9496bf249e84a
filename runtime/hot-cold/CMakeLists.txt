# operator new throws through these functions, and comes from the program's own C++ library.
add_library(gpu-memprof-hot-cold SHARED cold_heap.c new.c)
add_library(gpu-memprof-hot-cold-static STATIC new.c)
set_target_properties(gpu-memprof-hot-cold-static PROPERTIES OUTPUT_NAME gpu-memprof-hot-cold
  ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
target_compile_definitions(gpu-memprof-hot-cold-static PRIVATE IGNORE_HINTS)
target_link_options(gpu-memprof-hot-cold PRIVATE LINKER:-z,nodelete)
target_link_libraries(gpu-memprof-hot-cold PRIVATE pthread ${CMAKE_DL_LIBS})
foreach(target gpu-memprof-hot-cold gpu-memprof-hot-cold-static)
  target_compile_options(${target} PRIVATE -fexceptions)
  install(TARGETS ${target} DESTINATION ${GPU_MEMPROF_LIBDIR})
endforeach()
