// What the CPU device cannot run stops the build, with its name and its line. An instruction is not
// taken for a similar one that lacks a modifier.
// DEFINE: %{refuse} = not %cuda_cpu -O1 -nogpuinc --cuda-device-only -c %s -o %t.o
// RUN: %{refuse} -DPTX='"mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {a,b},{c},{d},{e,f};"' 2>&1 \
// RUN:   | FileCheck %s -DWHAT="the PTX instruction 'mma.sync.aligned.m8n8k4.row"
// RUN: %{refuse} -DPTX='"add.sat.s32 %%0, %%0, 1;"' 2>&1 \
// RUN:   | FileCheck %s -DWHAT="the PTX instruction 'add.sat.s32"
// RUN: %{refuse} -DPTX='"mov.u32 %%0, %%%%pm0;"' 2>&1 | FileCheck %s -DWHAT="the PTX instruction 'mov.u32"
// RUN: %{refuse} -DPTX='"mov.u32 [;"' 2>&1 | FileCheck %s -DWHAT="the inline assembly 'mov.u32 ['"
// RUN: %{refuse} 2>&1 | FileCheck %s -DWHAT="'llvm.nvvm.read.ptx.sreg.gridid'"
__attribute__((global)) void kernel(int *out) {
#ifdef PTX
  asm volatile(PTX : "+r"(*out));
#else
  *out = __nvvm_read_ptx_sreg_gridid();
#endif
}
// CHECK: error: the CPU device cannot run [[WHAT]]{{.*}} in 'kernel(int*)' at {{.*}}refuses-by-name.cu:1{{[35]}}; change that, or build for a GPU with -fgpu-memprof-device=nvidia
