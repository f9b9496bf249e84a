// A link that names no device and no architecture is for what its objects were built for, however
// they were built and however they reach the linker.
// RUN: rm -rf %t && mkdir -p %t/sub && cd %t
// DEFINE: %{compile} = gpu-memprof-clang++ -fgpu-memprof -O1 -c %s
// DEFINE: %{amd} = %{compile} --offload-arch=gfx1030 -fPIC
// DEFINE: %{link} = gpu-memprof-clang++ -fgpu-memprof
// DEFINE: %{is_amd} = llvm-readelf -d a.out | FileCheck %s --check-prefix=AMD --implicit-check-not=cpu-device
// DEFINE: %{has_code} = grep -q hipv4-amdgcn-amd-amdhsa--gfx1030 a.out
// AMD: libamdhip64.so
//
// RUN: %{amd} --offload-compress -o compressed.o && %{link} compressed.o && %{is_amd}
// RUN: %{amd} -flto -o lto.o && %{link} -flto lto.o && %{is_amd}
// RUN: %{link} lto.o && %{is_amd} && %{has_code}
// RUN: %{amd} -fgpu-rdc -o rdc.o && %{link} -fgpu-rdc rdc.o && %{is_amd} && %{has_code}
// RUN: %{link} rdc.o && %{is_amd} && %{has_code}
// RUN: %{amd} -fgpu-rdc --offload-compress -o both.o && %{link} both.o && %{is_amd} && %{has_code}
// RUN: %{amd} -DNO_KERNEL -o host.o && %{link} host.o && %{is_amd}
//
// RUN: llvm-ar rc sub/libfat.a compressed.o && llvm-ar rcT sub/libthin.a compressed.o
// RUN: echo sub/libthin.a >list
// RUN: %{link} sub/libfat.a && %{is_amd}
// RUN: %{link} -Lsub -lthin && %{is_amd}
// RUN: %{link} -Lsub -l:libfat.a && %{is_amd}
// RUN: env LIBRARY_PATH=sub %{link} -lfat && %{is_amd}
// RUN: %{link} -Wl,--whole-archive,sub/libfat.a,--no-whole-archive && %{is_amd}
// RUN: %{link} @list && %{is_amd}
// RUN: %{link} -Wl,@list && %{is_amd}
// RUN: %{link} -shared compressed.o -o libshared.so && gpu-memprof-hipcc ./libshared.so && %{is_amd}
//
// Objects for the CPU device are told from those, and the two are not mixed.
// RUN: %{amd} -fgpu-memprof-device=cpu -fgpu-rdc -o cpu.o && %{link} cpu.o && ./a.out
// RUN: %{amd} -fgpu-memprof-device=cpu -flto -o cpu-lto.o && %{link} -flto cpu-lto.o && ./a.out
// RUN: llvm-ar rc mixed.a cpu.o rdc.o && not %{link} mixed.a 2>&1 | FileCheck %s --check-prefix=MIXED
// MIXED: error: some objects are built for the CPU device and the rest of this link is for a GPU
// RUN: not %{link} -fgpu-memprof-device=cpu -flto lto.o 2>&1 | FileCheck %s --check-prefix=NAMED
// NAMED: error: some objects are built for an AMD GPU
#include <hip/hip_runtime.h>

#ifndef NO_KERNEL
__global__ void store(int *value) {
  *value = 7;
}
#endif

int main() {
  int *value;
  if (hipMallocManaged(&value, sizeof *value) != hipSuccess)
    return 1;
#ifndef NO_KERNEL
  store<<<1, 1>>>(value);
#endif
  return hipDeviceSynchronize() != hipSuccess || *value != 7;
}
