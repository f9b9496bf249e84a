; Two ways lead to one thread-local variable, which the code generator then addresses through %fs. The
; lookup in the loop must not take its offset for an address. Kokkos's reference counts have this shape.
; RUN: %opt_memprof -passes=gpu-memprof-host %s -o %t.bc && llc -O2 -relocation-model=pic -filetype=obj %t.bc -o %t.o
; RUN: llvm-objdump -d %t.o | grep 'lea.*%%fs:'
; RUN: %clang_memprof %t.o -o %t && %profile %t
target triple = "x86_64-unknown-linux-gnu"

@count = internal thread_local(localexec) global i32 0

declare i32 @getpid()

define i32 @main(i32 %argc) {
entry:
  %alone = icmp eq i32 %argc, 1
  br i1 %alone, label %one, label %other
one:
  %first = call ptr @llvm.threadlocal.address.p0(ptr @count)
  br label %join
other:
  %second = call ptr @llvm.threadlocal.address.p0(ptr @count)
  call i32 @getpid()
  br label %join
join:
  %address = phi ptr [%first, %one], [%second, %other]
  br label %loop
loop:
  call i32 @getpid()
  %old = load volatile i32, ptr %address
  %new = add i32 %old, 1
  store volatile i32 %new, ptr %address
  %done = icmp eq i32 %new, 3
  br i1 %done, label %end, label %loop
end:
  ret i32 0
}
