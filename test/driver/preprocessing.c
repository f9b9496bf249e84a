// The flag defines __GPU_MEMPROF__ and finds our header in the steps that make no code, too.
// RUN: %clang_memprof -Werror -E %s | FileCheck %s --check-prefix=ON
// RUN: %clang_memprof -Werror -fno-gpu-memprof -E %s | FileCheck %s --check-prefix=OFF
// RUN: %clang_memprof -Werror -M %s | FileCheck %s --check-prefix=DEPENDS
// RUN: %clang_memprof -Werror -MD -MF %t.d -c %s -o %t.o && FileCheck %s --check-prefix=DEPENDS <%t.d
// RUN: rm -f %t.out && %clang_memprof -### %s -o %t.out 2>&1 | FileCheck %s --check-prefix=DRY
// RUN: not ls %t.out
// ON: int profiled;
// OFF: int plain;
// DEPENDS: include/gpu_memprof.h
// DRY: "-fpass-plugin={{.*}}gpu-memprof-pass.so"
// DRY: libgpu-memprof.so{{.*}}"-lc"
#include <gpu_memprof.h>

#ifdef __GPU_MEMPROF__
int profiled;
#else
int plain;
#endif
