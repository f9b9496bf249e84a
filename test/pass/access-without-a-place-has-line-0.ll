; The optimiser drops the place of an access that it hoists. Its call must not take the line of the code
; before it.
; RUN: %opt_memprof -gpu-memprof-mode=detail -passes=gpu-memprof-host,verify -S %s | FileCheck %s

; CHECK: call void @__gpu_memprof_access(ptr %a, i64 33){{.*}}!dbg ![[KNOWN:[0-9]+]]
; CHECK: call void @__gpu_memprof_access(ptr %b, i64 33){{.*}}!dbg ![[NONE:[0-9]+]]
; CHECK: call ptr @__gpu_memprof_memcpy({{.*}}!dbg ![[NONE]]
; CHECK: ![[KNOWN]] = !DILocation(line: 7,
; CHECK: ![[NONE]] = !DILocation(line: 0,
target triple = "x86_64-unknown-linux-gnu"

define void @f(ptr %a, ptr %b, i64 %bytes) !dbg !3 {
  %known = load volatile i64, ptr %a, !dbg !5
  %hoisted = load volatile i64, ptr %b
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %b, i64 %bytes, i1 false)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 5, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 7, scope: !3)
