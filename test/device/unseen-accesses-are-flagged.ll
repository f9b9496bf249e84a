; A buffer descriptor, or assembly that names global memory, cannot be counted. One instruction with
; a pointer spoils that pointer's buffer, which the clone looks up. The rest may touch any buffer,
; and the clone says so in its slot. Assembly that names no memory, and shared memory, are left alone.
; RUN: %opt_memprof -passes='default<O0>' -S %s | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global i32 poison

; CHECK-LABEL: define {{.*}} @assembly__gpu_memprof_lookup(
; CHECK-NOT: store i32 1
; CHECK: call void @__gpu_memprof_wave_add
; CHECK-NEXT: global_store_dword
define amdgpu_kernel void @assembly(ptr addrspace(1) %to) {
  call void asm sideeffect "global_store_dword $0, v0, off", "v"(ptr addrspace(1) %to)
  ret void
}

; CHECK-LABEL: define {{.*}} @descriptor__gpu_memprof_lookup(
; CHECK: store i32 1, ptr addrspace(1)
; CHECK: call void @llvm.amdgcn.raw.buffer.store
define amdgpu_kernel void @descriptor(<4 x i32> %resource) {
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 0, <4 x i32> %resource, i32 0, i32 0, i32 0)
  ret void
}

; CHECK-LABEL: define {{.*}} @harmless__gpu_memprof_lookup(
; CHECK-NEXT: s_nop
; CHECK-NEXT: store i32 1, ptr addrspace(3) @tile
; CHECK-NEXT: ret void
define amdgpu_kernel void @harmless() {
  call void asm sideeffect "s_nop 0", ""()
  store i32 1, ptr addrspace(3) @tile
  ret void
}
