file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.S)
add_library(gpu-memprof-cpu-device SHARED ${sources})
set_target_properties(gpu-memprof-cpu-device PROPERTIES C_VISIBILITY_PRESET hidden)
target_include_directories(gpu-memprof-cpu-device PRIVATE . ..)
set_source_files_properties(support.c PROPERTIES COMPILE_OPTIONS -fno-builtin)
set_source_files_properties(builtins/math.c PROPERTIES COMPILE_OPTIONS -frounding-math)
# A tool that wraps the HIP API must not see one call inside another. The pool's threads outlive
# a dlclose.
target_link_options(gpu-memprof-cpu-device PRIVATE LINKER:-Bsymbolic-functions,-z,defs,-z,nodelete)
target_link_libraries(gpu-memprof-cpu-device PRIVATE m pthread ${CMAKE_DL_LIBS})
install(TARGETS gpu-memprof-cpu-device DESTINATION ${GPU_MEMPROF_LIBDIR})
