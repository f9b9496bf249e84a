# The counting library is built to bitcode by the clang of the LLVM that will read it.
find_program(GPU_MEMPROF_CLANG clang PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
set(amdgcn_flags --target=amdgcn-amd-amdhsa -mcpu=gfx90a)
set(nvptx64_flags --target=nvptx64-nvidia-cuda -march=sm_70 -Xclang -target-feature -Xclang +ptx63)

foreach(gpu amdgcn nvptx64)
  add_custom_command(
    OUTPUT ${gpu}.bc
    COMMAND ${GPU_MEMPROF_CLANG} ${${gpu}_flags} -nogpulib -ffreestanding -fconvergent-functions
            -O2 -Wall -Wextra -Wno-unknown-cuda-version -I${PROJECT_SOURCE_DIR}/runtime
            -MD -MF ${gpu}.d -emit-llvm -c ${CMAKE_CURRENT_SOURCE_DIR}/library/library.c -o ${gpu}.bc
    DEPFILE ${gpu}.d)
  list(APPEND bitcode ${CMAKE_CURRENT_BINARY_DIR}/${gpu}.bc)
endforeach()

add_library(gpu-memprof-device-library OBJECT library/embed.S ${bitcode})
target_include_directories(gpu-memprof-device-library PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(library/embed.S PROPERTIES OBJECT_DEPENDS "${bitcode}")
target_link_libraries(gpu-memprof-pass PRIVATE gpu-memprof-device-library)
