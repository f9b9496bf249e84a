find_package(PkgConfig REQUIRED)
pkg_check_modules(CLI_DEPS REQUIRED IMPORTED_TARGET
  glib-2.0>=2.68 jansson>=2.11 libelf libdw libmagic libprotobuf-c zlib>=1.2.9)

find_program(GPU_MEMPROF_PROTOC protoc-c REQUIRED)
add_custom_command(OUTPUT pprof.pb-c.c pprof.pb-c.h DEPENDS export/pprof.proto
  COMMAND ${GPU_MEMPROF_PROTOC} --proto_path=${CMAKE_CURRENT_SOURCE_DIR}/export --c_out=.
          pprof.proto)
add_library(gpu-memprof-pprof STATIC pprof.pb-c.c)
target_include_directories(gpu-memprof-pprof SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(gpu-memprof-pprof PUBLIC PkgConfig::CLI_DEPS)

file(GLOB CLI_SOURCES CONFIGURE_DEPENDS */*.c */*.cpp export/html/*.c export/html/*.S)
add_library(gpu-memprof-cli STATIC ${CLI_SOURCES})
target_link_libraries(gpu-memprof-cli PUBLIC gpu-memprof-format)

# The same code under ASan and UBSan, with the coverage that the fuzzers in test/fuzz need.
# Tracing comparisons would cost them a sixth of their speed.
add_library(gpu-memprof-cli-sanitized STATIC EXCLUDE_FROM_ALL
  ${CLI_SOURCES} ${PROJECT_SOURCE_DIR}/runtime/format/memprof_raw.c
  ${PROJECT_SOURCE_DIR}/runtime/format/record.c)
target_compile_options(gpu-memprof-cli-sanitized PUBLIC
  $<$<COMPILE_LANGUAGE:C,CXX>:-O1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
  -fno-sanitize-coverage=trace-cmp>)
target_link_options(gpu-memprof-cli-sanitized PUBLIC -fsanitize=address,undefined)

foreach(library gpu-memprof-cli gpu-memprof-cli-sanitized)
  target_include_directories(${library} PUBLIC . ${PROJECT_SOURCE_DIR}/runtime)
  target_include_directories(${library} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  target_compile_definitions(${library} PRIVATE
    GPU_MEMPROF_LIBDIR="${GPU_MEMPROF_LIBDIR}"
    LLVM_BIN_DIR="${LLVM_TOOLS_BINARY_DIR}"
    LLVM_MAJOR="${LLVM_VERSION_MAJOR}")
  target_link_libraries(${library} PUBLIC gpu-memprof-pprof PkgConfig::CLI_DEPS LLVMDemangle m)
endforeach()

find_file(GPU_MEMPROF_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js
          DOC "Chart.js 3 or 4 as one script, which the HTML export embeds")
file(GLOB_RECURSE PAGE_FILES export/html/page/*)
set_source_files_properties(export/html/assets.S PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_SOURCE_DIR}/export/html OBJECT_DEPENDS "${PAGE_FILES}")
if(GPU_MEMPROF_CHART_JS)
  set_source_files_properties(export/html/assets.S PROPERTIES
    COMPILE_DEFINITIONS CHART_JS="${GPU_MEMPROF_CHART_JS}")
else()
  message(WARNING "Chart.js was not found, so HTML reports will lack two charts: install "
                  "libjs-chart.js, or pass -DGPU_MEMPROF_CHART_JS=<path to chart.min.js>")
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

# `lit --param sanitized` puts this one first on PATH. Like bin, its folder lies beside lib.
add_executable(gpu-memprof-sanitized EXCLUDE_FROM_ALL main.c)
target_link_libraries(gpu-memprof-sanitized PRIVATE gpu-memprof-cli-sanitized)
set_target_properties(gpu-memprof-sanitized PROPERTIES
  OUTPUT_NAME gpu-memprof RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/sanitized)
set_target_properties(gpu-memprof-sanitized gpu-memprof-cli-sanitized PROPERTIES
  EXPORT_COMPILE_COMMANDS OFF)
