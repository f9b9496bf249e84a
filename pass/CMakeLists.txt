file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /pass/cpu-device/)

# Parsing these is half of the time that a source takes to compile.
set(llvm_headers <llvm/Analysis/LoopInfo.h> <llvm/IR/IRBuilder.h> <llvm/IR/InstIterator.h>
  <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h> <llvm/IR/PassManager.h>)

# LLVM's symbols come from the compiler or linker that loads the plugin.
add_library(gpu-memprof-pass MODULE ${sources})
set_target_properties(gpu-memprof-pass PROPERTIES PREFIX "")
target_include_directories(gpu-memprof-pass SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_include_directories(gpu-memprof-pass PRIVATE . ${PROJECT_SOURCE_DIR}/runtime)
target_compile_options(gpu-memprof-pass PRIVATE -g1 $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)
target_precompile_headers(gpu-memprof-pass PRIVATE ${llvm_headers})
add_subdirectory(device)
add_subdirectory(cpu-device)
install(TARGETS gpu-memprof-pass DESTINATION ${GPU_MEMPROF_LIBDIR})
