// Frames get names from the binary that ran, or none. The block is 1,234 bytes, or 1.21 KiB.
// RUN: rm -rf %t && mkdir %t && cd %t && %clang_memprof -Wl,--build-id %s -o full
// DEFINE: %{report} = gpu-memprof report --sort peak %t.prof
// DEFINE: %{named} = grep 'main names-come-from-the-binary-that-ran.c:[0-9]'

// A stripped program has offsets, until it is given its names by a copy, a build ID or a link.
// RUN: llvm-strip --strip-sections full -o app && %profile ./app && %{report} | grep 'app+0x'
// RUN: llvm-strip full -o app && %profile ./app
// RUN: %{report} | grep 'app+0x'
// RUN: %{report} --binary full | %{named}
// RUN: id=$(llvm-readelf -n full | sed -n 's|.*Build ID: \(..\)|\1/|p')
// RUN: mkdir -p debug/.build-id/$(dirname $id) && llvm-objcopy --only-keep-debug full app.debug
// RUN: cp app.debug debug/.build-id/$id.debug && %{report} --debug-dir debug | %{named}
// RUN: llvm-objcopy --add-gnu-debuglink=app.debug app && %{report} | %{named}

// With no symboliser, or a broken one, the figures stay.
// RUN: for tool in /nowhere /bin/false; do env GPU_MEMPROF_SYMBOLIZER=$tool %{report} 2>&1 \
// RUN:   | FileCheck %s --check-prefix NO-TOOL || exit 1; done
// NO-TOOL: warning: {{.*}}llvm-symbolizer{{.*}} set GPU_MEMPROF_SYMBOLIZER
// NO-TOOL: 1.21 KiB {{.*}} app+0x

// A rebuilt program would give wrong lines, so it is refused. A merged profile needs none.
// RUN: gpu-memprof merge -o merged %t.prof
// RUN: %clang_memprof -Wl,--build-id -O1 %s -o app
// RUN: not %{report} 2>&1 | grep 'app was rebuilt after this run (build ID differs); run it again'
// RUN: %{report} --binary full | %{named}
// RUN: rm app && %{report} 2>&1 | grep 'app is gone, so its frames have no names; pass --binary'
// RUN: gpu-memprof report merged | %{named}
#include <stdlib.h>

int main(void) {
  free(malloc(1234));
}
