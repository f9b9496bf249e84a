# What other builds need to use gpu-memprof, and the packages. Each file finds the rest of the
# install relative to itself.
include(CMakePackageConfigHelpers)

# Makes `file` in the build tree from the one of its name here, and installs it.
function(ship file)
  cmake_path(GET file FILENAME name)
  cmake_path(GET file PARENT_PATH folder)
  configure_file(${name} ${PROJECT_BINARY_DIR}/${file} @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${file} DESTINATION ${folder})
endfunction()
ship(lib/cmake/GpuMemprof/GpuMemprofConfig.cmake)
ship(lib/pkgconfig/gpu-memprof.pc)
ship(${GPU_MEMPROF_LIBDIR}/compile.cfg)
ship(${GPU_MEMPROF_LIBDIR}/gpu-memprof.cfg)
ship(${GPU_MEMPROF_LIBDIR}/rocm/lib/cmake/hip-lang/hip-lang-config.cmake)
ship(share/gpu-memprof/lit_substitutions.py)

set(version_file ${PROJECT_BINARY_DIR}/lib/cmake/GpuMemprof/GpuMemprofConfigVersion.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY SameMinorVersion)
install(FILES ${version_file} DESTINATION lib/cmake/GpuMemprof)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE.TXT DESTINATION share/doc/gpu-memprof RENAME copyright)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/gpu-memprof OPTIONAL)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/gpu-memprof)

set(llvm ${LLVM_VERSION_MAJOR})
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The gpu-memprof project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Memory access profiler for C, C++, HIP and CUDA")
set(CPACK_PACKAGE_DESCRIPTION "Counts the accesses to each allocation, on the host and in GPU kernels.")
set(CPACK_PACKAGE_FILE_NAME gpu-memprof-${PROJECT_VERSION}-llvm${llvm}-x86_64)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "clang-${llvm}, lld-${llvm}, llvm-${llvm}, clang-tools-${llvm}, libclang-rt-${llvm}-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libamdhip64-dev, rocm-device-libs")
include(CPack)
