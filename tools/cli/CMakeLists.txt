option(GPU_MEMPROF_SANITIZE "Build gpu-memprof and its unit tests under ASan and UBSan" OFF)

find_package(PkgConfig REQUIRED)
pkg_check_modules(CLI_DEPS REQUIRED IMPORTED_TARGET glib-2.0>=2.68 jansson>=2.11 libelf zlib)

file(GLOB CLI_SOURCES CONFIGURE_DEPENDS */*.c */*.cpp)
add_library(gpu-memprof-cli STATIC ${CLI_SOURCES})
target_include_directories(gpu-memprof-cli PUBLIC .)
target_include_directories(gpu-memprof-cli SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(gpu-memprof-cli PRIVATE
  GPU_MEMPROF_LIBDIR="${GPU_MEMPROF_LIBDIR}"
  LLVM_BIN_DIR="${LLVM_TOOLS_BINARY_DIR}"
  LLVM_MAJOR="${LLVM_VERSION_MAJOR}")
target_link_libraries(gpu-memprof-cli PUBLIC gpu-memprof-format PkgConfig::CLI_DEPS LLVMDemangle m)
if(GPU_MEMPROF_SANITIZE)
  target_compile_options(gpu-memprof-cli PUBLIC -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(gpu-memprof-cli PUBLIC -fsanitize=address,undefined)
endif()

add_executable(gpu-memprof main.c)
target_link_libraries(gpu-memprof PRIVATE gpu-memprof-cli)
install(TARGETS gpu-memprof DESTINATION bin)

set(MAN_PAGE ${PROJECT_BINARY_DIR}/share/man/man1/gpu-memprof.1)
set(COMPLETION ${PROJECT_BINARY_DIR}/share/bash-completion/completions/gpu-memprof)
foreach(file ${MAN_PAGE} ${COMPLETION})
  cmake_path(GET file PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
endforeach()
add_custom_command(TARGET gpu-memprof POST_BUILD
  COMMAND gpu-memprof --man-page > ${MAN_PAGE}
  COMMAND gpu-memprof --bash-completion > ${COMPLETION}
  BYPRODUCTS ${MAN_PAGE} ${COMPLETION})
install(FILES ${MAN_PAGE} DESTINATION share/man/man1)
install(FILES ${COMPLETION} DESTINATION share/bash-completion/completions)
