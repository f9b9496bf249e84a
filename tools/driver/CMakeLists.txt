add_library(gpu-memprof-driver OBJECT allocators.c args.c device.c device_choice.c hints.c hipcc.c
  link_inputs.c mapped.c mixed_sources.c nvcc.c path_report.c placement.c profiling.c request.c
  response_files.cpp rocm.c toolchain.c)
target_include_directories(gpu-memprof-driver SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_include_directories(gpu-memprof-driver PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(gpu-memprof-driver PUBLIC LLVMSupport)
# LLVMSupport names libraries that the driver does not use, and each would slow every compile.
target_link_options(gpu-memprof-driver PUBLIC LINKER:--as-needed,--gc-sections)
target_compile_definitions(gpu-memprof-driver PRIVATE GPU_MEMPROF_LIBDIR="${GPU_MEMPROF_LIBDIR}"
  LLVM_BIN="${LLVM_TOOLS_BINARY_DIR}" LLVM_MAJOR=${LLVM_VERSION_MAJOR})

# Separate programs and not links to one, so that a user's link by any name keeps its role.
function(add_driver target name role)
  add_executable(${target} main.c)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name})
  target_compile_definitions(${target} PRIVATE DRIVER_ROLE=${role})
  target_link_libraries(${target} PRIVATE gpu-memprof-driver)
  install(TARGETS ${target} DESTINATION bin)
endfunction()
add_driver(gpu-memprof-clang gpu-memprof-clang ROLE_C)
add_driver(gpu-memprof-clangxx gpu-memprof-clang++ ROLE_CXX)
add_driver(gpu-memprof-hipcc gpu-memprof-hipcc ROLE_HIPCC)
add_driver(gpu-memprof-launcher gpu-memprof-launcher ROLE_LAUNCHER)

add_library(gpu-memprof-version-check MODULE version_check.c)
set_target_properties(gpu-memprof-version-check PROPERTIES PREFIX "")
target_compile_definitions(gpu-memprof-version-check PRIVATE
  LLVM_MAJOR=${LLVM_VERSION_MAJOR} LLVM_MINOR=${LLVM_VERSION_MINOR})
target_link_libraries(gpu-memprof-version-check PRIVATE ${CMAKE_DL_LIBS})
install(TARGETS gpu-memprof-version-check DESTINATION ${GPU_MEMPROF_LIBDIR})

file(GLOB_RECURSE data CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} include/*.h)
foreach(file ${data} directory.S)
  configure_file(${file} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${file} COPYONLY)
endforeach()
install(DIRECTORY include DESTINATION ${GPU_MEMPROF_LIBDIR})
install(FILES directory.S DESTINATION ${GPU_MEMPROF_LIBDIR})
