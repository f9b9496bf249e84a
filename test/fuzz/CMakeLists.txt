# `ninja sanitized` builds the command and these libFuzzer programs into sanitized/.
add_custom_target(sanitized DEPENDS gpu-memprof-sanitized)
foreach(parser profile suppressions budget options)
  add_executable(fuzz-${parser} EXCLUDE_FROM_ALL Inputs/${parser}.c)
  target_link_libraries(fuzz-${parser} PRIVATE gpu-memprof-cli-sanitized)
  target_link_options(fuzz-${parser} PRIVATE -fsanitize=fuzzer)
  set_target_properties(fuzz-${parser} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/sanitized)
  add_dependencies(sanitized fuzz-${parser})
endforeach()
target_sources(fuzz-options PRIVATE ${PROJECT_SOURCE_DIR}/runtime/options/option_syntax.c)
target_sources(fuzz-profile PRIVATE Inputs/profile_mutator.c)
