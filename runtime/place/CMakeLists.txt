# Programs get it as an archive, so that they need no file of ours to run. Shared libraries get it as
# one of their own.
set(sources apis.c place.c)
add_library(gpu-memprof-place SHARED ${sources})
add_library(gpu-memprof-place-static STATIC ${sources})
target_link_options(gpu-memprof-place PRIVATE LINKER:-z,nodelete)
target_link_libraries(gpu-memprof-place PRIVATE pthread ${CMAKE_DL_LIBS})
foreach(target gpu-memprof-place gpu-memprof-place-static)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME gpu-memprof-place C_VISIBILITY_PRESET hidden
    ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  target_include_directories(${target} PRIVATE ..)
  install(TARGETS ${target} DESTINATION ${GPU_MEMPROF_LIBDIR})
endforeach()
