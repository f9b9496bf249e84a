// What the drivers do differently for each version of LLVM. pass/Compat.h is the same for the plugin.
#pragma once

#define CLANG_TAKES_CUDA_13 (LLVM_MAJOR >= 21)

// Its linker wrapper passes options on to the device's link, and leaves bitcode to that.
#define CLANG_LETS_US_LINK_CUDA (LLVM_MAJOR >= 22)

// An allocation that is cold for some callers only gets the hint "ambiguous".
#define LLVM_MARKS_AMBIGUOUS_CALLS (LLVM_MAJOR >= 22)
