; The mask has 3 of 4 lanes on. A load, a store, an expanding load and a gather from one base make 12
; accesses to the 64-byte block. The scatter has two active lanes there and one in the 32-byte block.
; RUN: for mode in "" -fgpu-memprof-naive -fgpu-memprof-detail; do \
; RUN:   %clang_memprof -w -O1 $mode %s -o %t && \
; RUN:   %env_memprof_opts=print_text=1:print_terse=1:symbolize=0 %profile %t 2>&1 | FileCheck %s || exit 1; done
; CHECK: /1/64.00/64/64/14.00/
; CHECK: /1/32.00/32/32/1.00/
target triple = "x86_64-pc-linux-gnu"

declare ptr @malloc(i64) nobuiltin

define <4 x i32> @access(ptr %a, ptr %b, <4 x i1> %mask, <4 x i64> %indices) noinline optnone {
  %loaded = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr %a, i32 4, <4 x i1> %mask, <4 x i32> zeroinitializer)
  call void @llvm.masked.store.v4i32.p0(<4 x i32> %loaded, ptr %a, i32 4, <4 x i1> %mask)
  %expanded = call <4 x i32> @llvm.masked.expandload.v4i32(ptr %a, <4 x i1> %mask, <4 x i32> %loaded)
  %own = getelementptr inbounds i32, ptr %a, <4 x i64> %indices
  %gathered = call <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr> %own, i32 4, <4 x i1> %mask, <4 x i32> %expanded)
  %mixed = insertelement <4 x ptr> %own, ptr %b, i32 3
  call void @llvm.masked.scatter.v4i32.v4p0(<4 x i32> %gathered, <4 x ptr> %mixed, i32 4, <4 x i1> %mask)
  ret <4 x i32> %gathered
}

; The lane that is off points far outside.
define i32 @main() noinline optnone {
  %a = call ptr @malloc(i64 64)
  %b = call ptr @malloc(i64 32)
  %unused = call <4 x i32> @access(ptr %a, ptr %b, <4 x i1> <i1 0, i1 1, i1 1, i1 1>, <4 x i64> <i64 -99999999999, i64 9, i64 2, i64 15>)
  ret i32 0
}
