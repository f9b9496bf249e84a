# Programs get the allocator as archives, so that it comes before any library, a preloaded one too.
# Shared libraries get it as one of their own. A static program can only drop the hints.
set(sources cold_heap.c hinted_new.c malloc.c next.c state.c)
add_library(gpu-memprof-hot-cold SHARED ${sources})
add_library(gpu-memprof-hot-cold-malloc STATIC ${sources})
add_library(gpu-memprof-hot-cold-new STATIC plain_new.c)
add_library(gpu-memprof-hot-cold-static STATIC hinted_new.c state.c)
set_target_properties(gpu-memprof-hot-cold-static PROPERTIES OUTPUT_NAME gpu-memprof-hot-cold)
target_compile_definitions(gpu-memprof-hot-cold-static PRIVATE IN_STATIC_PROGRAM)
target_compile_definitions(gpu-memprof-hot-cold PRIVATE IN_SHARED_LIBRARY)
target_link_options(gpu-memprof-hot-cold PRIVATE LINKER:-z,nodelete)
target_link_libraries(gpu-memprof-hot-cold PRIVATE pthread ${CMAKE_DL_LIBS})
foreach(part "" -malloc -new -static)
  set(target gpu-memprof-hot-cold${part})
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden
    ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  target_include_directories(${target} PRIVATE ..)
  target_compile_options(${target} PRIVATE -fno-builtin -fsemantic-interposition -fno-plt)
  install(TARGETS ${target} DESTINATION ${GPU_MEMPROF_LIBDIR})
endforeach()
# operator new throws through these.
set_source_files_properties(hinted_new.c plain_new.c PROPERTIES COMPILE_OPTIONS -fexceptions)
