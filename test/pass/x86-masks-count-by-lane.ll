; x86's own masked intrinsics take a lane's sign bit as its mask. Two lanes are two checked calls.
; RUN: %opt_memprof -gpu-memprof-mode=detail -passes=gpu-memprof-host,verify -S %s | FileCheck %s
target triple = "x86_64-pc-linux-gnu"

; A write of 8 bytes is 8 << 2 | 2.
; CHECK-LABEL: @store
; CHECK: icmp slt <2 x i64> %mask, zeroinitializer
; CHECK-COUNT-2: call void @__gpu_memprof_access(ptr %{{.*}}, i64 34)
; CHECK-NEXT: maskstore
define void @store(ptr %p, <2 x i64> %mask, <2 x double> %values) {
  call void @llvm.x86.avx.maskstore.pd(ptr %p, <2 x i64> %mask, <2 x double> %values)
  ret void
}

; It has four indices, of which it uses two.
; CHECK-LABEL: @gather
; CHECK-COUNT-2: call void @__gpu_memprof_access(ptr %{{.*}}, i64 33)
; CHECK-NEXT: avx2.gather
define <2 x double> @gather(ptr %p, <4 x i32> %indices, <2 x double> %mask) {
  %values = call <2 x double> @llvm.x86.avx2.gather.d.pd(<2 x double> zeroinitializer, ptr %p, <4 x i32> %indices, <2 x double> %mask, i8 8)
  ret <2 x double> %values
}
