# clang looks for a program named lld, in the folder that the drivers give it with -B.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(gpu-memprof-cpu-linker ${sources})
set_target_properties(gpu-memprof-cpu-linker PROPERTIES OUTPUT_NAME lld
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cpu-device
  INSTALL_RPATH ${LLVM_LIBRARY_DIR})
target_include_directories(gpu-memprof-cpu-linker SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_include_directories(gpu-memprof-cpu-linker PRIVATE . .. ${PROJECT_SOURCE_DIR}/runtime)
target_compile_definitions(gpu-memprof-cpu-linker PRIVATE LLVM_BIN="${LLVM_TOOLS_BINARY_DIR}")
target_compile_options(gpu-memprof-cpu-linker PRIVATE
  -O1 -g1 $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)
target_precompile_headers(gpu-memprof-cpu-linker PRIVATE ${llvm_headers})
if(LLVM_LINK_LLVM_DYLIB)
  set(llvm_libraries LLVM)
else()
  llvm_map_components_to_libnames(llvm_libraries
    BitReader Linker Object Passes X86AsmParser X86CodeGen)
endif()
target_link_libraries(gpu-memprof-cpu-linker PRIVATE ${llvm_libraries} ${CMAKE_DL_LIBS})
install(TARGETS gpu-memprof-cpu-linker DESTINATION ${GPU_MEMPROF_LIBDIR}/cpu-device)

# For CUDA it looks for these, as in a toolkit.
set(cuda_tools ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cpu-device/bin)
file(MAKE_DIRECTORY ${cuda_tools})
foreach(role ptxas clang-nvlink-wrapper fatbinary)
  file(CREATE_LINK ../lld ${cuda_tools}/${role} SYMBOLIC)
endforeach()
install(DIRECTORY ${cuda_tools} DESTINATION ${GPU_MEMPROF_LIBDIR}/cpu-device)

set(library ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cpu-device/library.bc)
file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cpu-device)
add_custom_command(
  OUTPUT ${library}
  COMMAND ${GPU_MEMPROF_CLANG} -O2 -ffreestanding -fconvergent-functions -fno-vectorize
          -fno-slp-vectorize -fno-jump-tables -fno-strict-aliasing -Wall -Wextra
          -I${PROJECT_SOURCE_DIR}/runtime -MD -MF library.d -emit-llvm
          -c ${CMAKE_CURRENT_SOURCE_DIR}/library/library.c -o ${library}
  DEPFILE library.d)
add_custom_target(gpu-memprof-cpu-library ALL DEPENDS ${library})
install(FILES ${library} DESTINATION ${GPU_MEMPROF_LIBDIR}/cpu-device)
