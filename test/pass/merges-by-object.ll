; What the pass leaves in the code: one lookup for an object, one add for a stretch, none in a loop.
; RUN: %opt_memprof -passes=gpu-memprof-host,gpu-memprof-host,verify -S %s | FileCheck %s
target triple = "x86_64-pc-linux-gnu"

@global = global i32 0
declare void @unknown()

; Three accesses are one add of 3, charged to the last address. Running the pass twice adds nothing.
; CHECK-LABEL: @one_stretch
; CHECK-NOT: asm
; CHECK: asm {{.*}}(ptr %second, ptr %{{.*}}, i64 3)
; CHECK-NOT: asm
; CHECK: ret void
define void @one_stretch(ptr %p) {
  %first = getelementptr i32, ptr %p, i64 -1
  %second = getelementptr i32, ptr %p, i64 -2
  %value = load i32, ptr %first
  store i32 0, ptr %first
  store i32 %value, ptr %second
  ret void
}

; CHECK-LABEL: @stack_and_globals
; CHECK-NOT: asm
; CHECK: ret void
define void @stack_and_globals(ptr byval(i32) %copy) {
  %local = alloca i32
  store i32 0, ptr %local
  store i32 0, ptr @global
  store i32 0, ptr %copy
  ret void
}

; The call may free the object, so the first add comes before it. The second reuses the counter.
; CHECK-LABEL: @across_a_call
; CHECK: %[[COUNTER:.*]] = call ptr asm
; CHECK: store volatile i64 %{{.*}}, ptr %[[COUNTER]]
; CHECK-NEXT: call void @unknown()
; CHECK-NOT: asm
; CHECK: store volatile i64 %{{.*}}, ptr %[[COUNTER]]
define void @across_a_call(ptr %p) {
  store i32 0, ptr %p
  call void @unknown()
  store i32 0, ptr %p
  ret void
}

; Another thread may free the object once the store is seen.
; CHECK-LABEL: @release
; CHECK: asm {{.*}} i64 2)
; CHECK-NEXT: store atomic
define void @release(ptr %p) {
  store i32 0, ptr %p
  store atomic i32 1, ptr %p release, align 4
  ret void
}

; The count comes from the trip count: the loop's six instructions are all that it has.
; CHECK-LABEL: @counted_loop
; CHECK: loop:
; CHECK-NEXT: phi
; CHECK-NEXT: load
; CHECK-NEXT: store
; CHECK-NEXT: getelementptr
; CHECK-NEXT: icmp
; CHECK-NEXT: br
; CHECK: mul i64 %{{.*}}, 2
; CHECK: asm {{.*}}(ptr %begin,
define void @counted_loop(ptr %begin, ptr %end) {
entry:
  br label %loop
loop:
  %at = phi ptr [ %begin, %entry ], [ %next, %loop ]
  %value = load i8, ptr %at
  store i8 %value, ptr %at
  %next = getelementptr inbounds i8, ptr %at, i64 1
  %done = icmp eq ptr %next, %end
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; Nothing bounds this one, so it also adds every 65,536 rounds.
; CHECK-LABEL: @endless_loop
; CHECK: icmp eq i64 %{{.*}}, 65536
; CHECK: asm {{.*}} i64 65536)
define void @endless_loop(ptr %p) {
entry:
  br label %loop
loop:
  store volatile i8 0, ptr %p
  br label %loop
}

; The access in the branch joins the add after it, as 0 or 1.
; CHECK-LABEL: @diamond
; CHECK-NOT: asm
; CHECK: phi i64 {{.*}}[ 1, %sometimes ]
; CHECK: asm
; CHECK-NOT: asm
; CHECK: ret void
define void @diamond(ptr %p, i1 %condition) {
entry:
  store i32 0, ptr %p
  br i1 %condition, label %sometimes, label %always
sometimes:
  store i32 1, ptr %p
  br label %always
always:
  store i32 2, ptr %p
  ret void
}

; Each node is another object.
; CHECK-LABEL: @list
; CHECK: %next = load
; CHECK-NEXT: asm {{.*}}(ptr %node, ptr %{{.*}}, i64 1)
define void @list(ptr %head) {
entry:
  br label %loop
loop:
  %node = phi ptr [ %head, %entry ], [ %next, %loop ]
  %next = load ptr, ptr %node
  %done = icmp eq ptr %next, null
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; Constructors tell the runtime that counts exist.
; CHECK: call void @__gpu_memprof_module(i32 1)
