// Each form of inline PTX gives the sites that the PTX manual says, in bytes. Inputs/ptx_sites.py
// has the notation. It needs no toolkit.
// REQUIRES: full-suite
// RUN: %clangxx -x cuda -nogpuinc -nogpulib --offload-arch=sm_90 --offload-device-only -O2 -w \
// RUN:   -S -emit-llvm %s -o - | %opt_memprof -passes='default<O1>' -gpu-memprof-mode=naive -S \
// RUN:   | %python %S/Inputs/ptx_sites.py | FileCheck --match-full-lines %s
#define KERNEL(name)                                                                               \
  extern "C" __attribute__((global)) void name(char *p, char *q, int n, unsigned tile)
#define GLOBAL(pointer) (unsigned long)(__attribute__((address_space(1))) char *)(pointer)

extern "C" {
__attribute__((device)) int total;
}

// CHECK: loads read:1 read:4 read:16 read:8 read:4
KERNEL(loads) {
  int a, b, c, d;
  asm volatile("ld.global.nc.u8 %0, [%1];" : "=r"(a) : "l"(p));
  asm volatile("ld.acquire.gpu.b32 %0,[%1+4];" : "=r"(a) : "l"(p));
  asm volatile("ld.global.L2::128B.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
               : "l"(GLOBAL(p)));
  asm volatile("{ .reg .f64 x; ldu.global.f64 x, [%0]; }" : : "l"(p));
  asm volatile("ld.global.u32 %0, [total];" : "=r"(n) : "l"(&total));
}

// CHECK-NEXT: updates write:4 write:16 atomic:2 atomic:4 atomic:8 atomic:8
KERNEL(updates) {
  short half = 0;
  asm volatile("st.relaxed.gpu.v2.u16 [%0], {%1, %1};" : : "l"(p), "h"(half));
  asm volatile("{\n.reg .b128 x; // [two]\nmov.b128 x, {%0, %0};\nst.b128 [%0], x;\n}" : : "l"(p));
  asm volatile("{ atom.add.noftz.f16 %0,[%1],%0; }\n" : "+h"(half) : "l"(p));
  asm volatile("atom.add.noftz.bf16x2 %0,[%1],%0;" : "+r"(n) : "l"(p));
  asm volatile("atom.cas.acq_rel.sys.b64 %0,[%1],%0,%0;" : "+l"(q) : "l"(p));
  asm volatile("red.global.add.v2.f32 [%0], {%1, %1};" : : "l"(p), "f"(1.f));
}

// The second guard is 2 < 1, so the store under its opposite always happens.
// CHECK-NEXT: guards read:4? write:1? write:2
KERNEL(guards) {
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %0, 0; @p ld.u32 %0, [%1]; }" : "+r"(n) : "l"(p));
  asm volatile("{ .reg .pred p; setp.lt.s32 p, 2, 1; @p st.u8 [%0], 0; @!p st.u16 [%0], 0; }"
               :
               : "l"(p));
}

// A source size of 0 reads nothing, and a cache policy is no size.
// CHECK-NEXT: copies read:8 read:12 read:16 read:n read:4?
KERNEL(copies) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], 8;" : : "r"(tile), "l"(p));
  asm volatile("cp.async.cg.shared.global [%0], [%1], %2, %3;"
               :
               : "r"(tile), "l"(p), "n"(16), "n"(12));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, 0;" : : "r"(tile), "l"(p));
  asm volatile("cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, %2;"
               :
               : "r"(tile), "l"(p), "l"(3L));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" : : "r"(tile), "l"(p), "r"(n));
  asm volatile("{ .reg .pred p; setp.eq.u32 p, %2, 0; cp.async.ca.shared.global [%0], [%1], 4, p; }"
               :
               : "r"(tile), "l"(p), "r"(n));
}

// CHECK-NEXT: bulk read:n write:4096 atomic:64
KERNEL(bulk) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%0];"
      :
      : "r"(tile), "l"(GLOBAL(p)), "r"(n));
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 4096;"
               :
               : "l"(p), "r"(tile));
  asm volatile("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [%0], [%1], 64;"
               :
               : "l"(p), "r"(tile));
}

// CHECK-NEXT: no_buffer
KERNEL(no_buffer) {
  asm volatile("{ .reg .pred p; shfl.sync.up.b32 %0|p, %0, 1, 0, -1; @p add.s32 %0, %0, 1; }"
               : "+r"(n));
  asm volatile("mov.u32 %0, %%laneid; fence.sc.gpu; cp.async.wait_group 0;" : "=r"(n));
  asm volatile("prefetch.global.L2 [%0]; cp.async.bulk.prefetch.L2.global [%0], 16;" : : "l"(p));
  asm volatile("ld.shared::cta.u32 %0, [%1]; st.shared.u32 [%1], 0;" : "=r"(n) : "r"(tile));
  asm volatile("{ .reg .pred p; wait%=: mbarrier.try_wait.parity.b64 p, [%0], 0; @!p bra wait%=; }"
               :
               : "l"(p));
}

// The count is not known, but the buffer is.
// CHECK-NEXT: one_buffer opaque opaque opaque
KERNEL(one_buffer) {
  asm volatile("{ .reg .pred p; spin: ld.u32 %0, [%1]; setp.eq.u32 p, %0, 0; @p bra spin; }"
               : "=r"(n)
               : "l"(p));
  asm volatile("{ .reg .pred p; elect.sync _|p, -1; @p st.u32 [%0], 0; }" : : "l"(q));
  asm volatile("wmma.store.d.sync.aligned.row.m8n8k4.global.f64 [%0], {%1, %1};"
               :
               : "l"(p), "d"(1.));
}

// CHECK-NEXT: computed_address write:4
KERNEL(computed_address) {
  asm volatile("{ .reg .u64 a; cvta.to.global.u64 a, %0; add.u64 a, a, %1; st.global.u32 [a], 0; }"
               :
               : "l"(p), "l"(long{n}));
}

// CHECK-NEXT: loaded_address read:8 anything
KERNEL(loaded_address) {
  asm volatile("ld.u64 %0, [%0]; st.u32 [%0], 0;" : "+l"(p));
}

// CHECK-NEXT: chase anything
KERNEL(chase) {
  asm volatile("{ .reg .pred p; next: ld.u64 %0, [%0]; setp.ne.u64 p, %0, 0; @p bra next; }"
               : "+l"(p));
}

// CHECK-NEXT: tensor anything
KERNEL(tensor) {
  asm volatile("cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%0, {%1}], [%2];"
               :
               : "l"(p), "r"(n), "r"(tile));
}

// CHECK-NEXT: strange_syntax anything
KERNEL(strange_syntax) {
  asm volatile("st.u32 [%0 + (1 << 2)], 0;" : : "l"(p));
}
