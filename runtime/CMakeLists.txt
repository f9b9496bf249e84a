add_library(gpu-memprof-format STATIC format/memprof_raw.c format/record.c)
target_include_directories(gpu-memprof-format PUBLIC .)
set_target_properties(gpu-memprof-format PROPERTIES C_VISIBILITY_PRESET hidden)

# sanitizer_common is packaged only inside other runtimes, of which `stats` adds the least. The names
# that the runtime or the program defines are moved out of the way in a copy.
execute_process(
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang -print-resource-dir
  OUTPUT_VARIABLE clang_resources OUTPUT_STRIP_TRAILING_WHITESPACE)
find_file(SANITIZER_ARCHIVE NAMES libclang_rt.stats-x86_64.a libclang_rt.stats.a
  PATHS ${clang_resources}/lib PATH_SUFFIXES linux ${LLVM_HOST_TRIPLE} NO_DEFAULT_PATH)
if(NOT SANITIZER_ARCHIVE)
  message(FATAL_ERROR "compiler-rt is missing: install libclang-rt-${LLVM_VERSION_MAJOR}-dev")
endif()
set(renames malloc_hook free_hook ignore_free_hook install_malloc_and_free_hooks
            get_report_path set_report_path)
list(TRANSFORM renames REPLACE "(.+)" "--redefine-sym=__sanitizer_\\1=unused_\\1")
# stacks/sanitizer_common.c replaces these two.
set(weakened _ZN11__sanitizer9MmapOrDieEmPKcb _ZN11__sanitizer10GetEnvironEv)
list(TRANSFORM weakened PREPEND --weaken-symbol=)
add_custom_command(OUTPUT sanitizer_common.a DEPENDS ${SANITIZER_ARCHIVE}
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-objcopy ${renames} ${weakened} ${SANITIZER_ARCHIVE} sanitizer_common.a)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.S)
list(FILTER sources EXCLUDE REGEX "/runtime/(format|cpu-device|hot-cold|kokkos|place)/")
add_library(gpu-memprof-runtime SHARED ${sources} ${CMAKE_CURRENT_BINARY_DIR}/sanitizer_common.a)
set_target_properties(gpu-memprof-runtime PROPERTIES
  OUTPUT_NAME gpu-memprof C_VISIBILITY_PRESET hidden)
target_compile_definitions(gpu-memprof-runtime PRIVATE
  GPU_MEMPROF_SYMBOLIZER="${LLVM_TOOLS_BINARY_DIR}/llvm-symbolizer")
# A wide load of figures that were stored one by one would stall each malloc.
target_compile_options(gpu-memprof-runtime PRIVATE -fno-slp-vectorize
  -fno-omit-frame-pointer -momit-leaf-frame-pointer -fno-plt -U_FORTIFY_SOURCE)
# These define libc's functions, which its headers and the compiler must then leave alone.
file(GLOB libc_sources interpose/libc_*.c interpose/malloc.c interpose/allocators/*.c)
set_source_files_properties(${libc_sources} PROPERTIES COMPILE_OPTIONS "-fno-builtin;-D__NO_INLINE__")
# Where these call an allocation function, the program's own must be able to take the call.
set_property(SOURCE interpose/malloc.c interpose/new.c APPEND PROPERTY COMPILE_OPTIONS
  -fsemantic-interposition)
target_link_libraries(gpu-memprof-runtime PRIVATE
  gpu-memprof-format ${CMAKE_CURRENT_BINARY_DIR}/sanitizer_common.a)
# The runtime calls its own memcpy, never a program's, but for the functions that allocate and
# the one that gives its options.
set(replaceable malloc free realloc aligned_alloc _Zn* _Zd* __memprof_default_options)
list(TRANSFORM replaceable PREPEND LINKER:--export-dynamic-symbol=)
target_link_options(gpu-memprof-runtime PRIVATE LINKER:-Bsymbolic-functions ${replaceable}
  LINKER:-z,nodelete,-z,now,-z,defs,--exclude-libs,ALL)
# A link with an allocator's archive wraps these names; see tools/driver/allocators.c.
set(entry_point_list ${CMAKE_CURRENT_SOURCE_DIR}/interpose/allocators/entry_points.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${entry_point_list})
file(STRINGS ${entry_point_list} entry_points REGEX "^[^#]")
string(REPLACE " " ";" entry_points "${entry_points}")
list(TRANSFORM entry_points REPLACE "(.+)" "LINKER:--defsym=__wrap_\\1=\\1" OUTPUT_VARIABLE aliases)
target_link_options(gpu-memprof-runtime PRIVATE ${aliases})
list(TRANSFORM entry_points PREPEND --wrap=)
list(JOIN entry_points "\n" wraps)
file(CONFIGURE OUTPUT ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/wrap-allocator.rsp CONTENT "${wraps}\n")
install(FILES ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/wrap-allocator.rsp DESTINATION ${GPU_MEMPROF_LIBDIR})
install(TARGETS gpu-memprof-runtime DESTINATION ${GPU_MEMPROF_LIBDIR})

add_subdirectory(cpu-device)
add_subdirectory(hot-cold)
add_subdirectory(kokkos)
add_subdirectory(place)

configure_file(include/gpu_memprof.h ${PROJECT_BINARY_DIR}/include/gpu_memprof.h COPYONLY)
install(FILES include/gpu_memprof.h DESTINATION include)
