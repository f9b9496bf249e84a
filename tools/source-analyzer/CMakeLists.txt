find_library(GPU_MEMPROF_CLANG_CPP
             NAMES clang-cpp libclang-cpp.so.${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR}
             PATHS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH)
if(NOT GPU_MEMPROF_CLANG_CPP OR NOT EXISTS ${LLVM_INCLUDE_DIR}/clang/Tooling/Tooling.h)
  message(WARNING "Clang's libraries were not found, so reports will not name variables: "
                  "install libclang-${LLVM_VERSION_MAJOR}-dev")
  return()
endif()

add_executable(gpu-memprof-source Main.cpp CompileDatabase.cpp Variable.cpp Layout.cpp Fixes.cpp)
target_include_directories(gpu-memprof-source SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
# Nearly all of its time is spent inside Clang's library.
target_compile_options(gpu-memprof-source PRIVATE
                       -O0 -g0 $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)
target_link_libraries(gpu-memprof-source PRIVATE ${GPU_MEMPROF_CLANG_CPP} LLVM)
set_target_properties(gpu-memprof-source PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY} INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS gpu-memprof-source DESTINATION ${GPU_MEMPROF_LIBDIR})
