; Assembly that names global memory, and a buffer descriptor, may touch any buffer: the kernel says
; so in the first word of its counters. Assembly that does not, and shared memory, are left alone.
; RUN: %opt_memprof -passes='default<O0>' -S %s | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global i32 poison

; CHECK-LABEL: define {{.*}} @assembly(
; CHECK: store i64 1, ptr addrspace(1)
; CHECK: global_store_dword
define amdgpu_kernel void @assembly(ptr addrspace(1) %to) {
  call void asm sideeffect "global_store_dword $0, v0, off", "v"(ptr addrspace(1) %to)
  ret void
}

; CHECK-LABEL: define {{.*}} @descriptor(
; CHECK: store i64 1, ptr addrspace(1)
; CHECK: call void @llvm.amdgcn.raw.buffer.store
define amdgpu_kernel void @descriptor(<4 x i32> %resource) {
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 0, <4 x i32> %resource, i32 0, i32 0, i32 0)
  ret void
}

; CHECK-LABEL: define {{.*}} @harmless(
; CHECK-NEXT: s_nop
; CHECK-NEXT: store i32 1, ptr addrspace(3) @tile
; CHECK-NEXT: ret void
define amdgpu_kernel void @harmless() {
  call void asm sideeffect "s_nop 0", ""()
  store i32 1, ptr addrspace(3) @tile
  ret void
}
