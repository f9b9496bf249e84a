add_library(gpu-memprof-format STATIC format/record.c)
target_include_directories(gpu-memprof-format PUBLIC .)
set_target_properties(gpu-memprof-format PROPERTIES C_VISIBILITY_PRESET hidden)

add_subdirectory(cpu-device)
add_subdirectory(hot-cold)

configure_file(include/gpu_memprof.h ${PROJECT_BINARY_DIR}/include/gpu_memprof.h COPYONLY)
install(FILES include/gpu_memprof.h DESTINATION include)
