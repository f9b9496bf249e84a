// The slow path of instrumented code, as an assembler macro. __gpu_memprof_attach turns the address
// in %rcx into its entry of the thread's table. If the entry is 0, it first calls the C function
// `fill_entry` with the address. Every other register is kept.
#include "abi/host_counters.h"

#define XSAVE_BYTES 2752 // Enough for x87, SSE, AVX and AVX-512. The runtime touches no tiles.
#define XSAVE_PARTS 0xff
#define XSAVE_HEADER 512
#define OSXSAVE_BIT 27

	.macro	DEFINE_ATTACH fill_entry
	.text
	.globl	__gpu_memprof_attach
	.type	__gpu_memprof_attach, @function
__gpu_memprof_attach:
	.cfi_startproc
retry:
	push	%rax
	.cfi_adjust_cfa_offset 8
	push	%rcx
	.cfi_adjust_cfa_offset 8
	mov	__gpu_memprof_table@GOTTPOFF(%rip), %rax
	mov	%fs:(%rax), %rax
	shr	$(ABI_CHUNK_BITS), %rcx
	mov	(%rax,%rcx,8), %rcx
	test	%rcx, %rcx
	cmovz	(%rsp), %rcx
	pop	%rax
	.cfi_adjust_cfa_offset -8
	pop	%rax
	.cfi_adjust_cfa_offset -8
	jz	attach_and_retry
	ret

attach_and_retry:
	push	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	mov	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	.irp	register, rax, rbx, rcx, rdx, rsi, rdi, r8, r9, r10, r11
	push	%\register
	.endr
	mov	%rcx, %rdi
	sub	$(XSAVE_BYTES), %rsp
	and	$-64, %rsp

	// cpuid is slow under a hypervisor, so it is asked once.
	mov	features(%rip), %ebx
	test	%ebx, %ebx
	jnz	1f
	mov	$1, %eax
	cpuid
	mov	%ecx, %ebx
	or	$1, %ebx
	mov	%ebx, features(%rip)
1:	bt	$OSXSAVE_BIT, %ebx
	jnc	2f

	.irp	offset, 0, 8, 16, 24, 32, 40, 48, 56
	movq	$0, XSAVE_HEADER + \offset(%rsp)
	.endr
	mov	$XSAVE_PARTS, %eax
	xor	%edx, %edx
	xsave64	(%rsp)
	call	\fill_entry
	mov	$XSAVE_PARTS, %eax
	xor	%edx, %edx
	xrstor64 (%rsp)
	jmp	3f

2:	fxsave64 (%rsp)
	call	\fill_entry
	fxrstor64 (%rsp)

3:	lea	-80(%rbp), %rsp
	.irp	register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rbx, rax
	pop	%\register
	.endr
	pop	%rbp
	.cfi_def_cfa %rsp, 8
	.cfi_restore %rbp
	jmp	retry
	.cfi_endproc
	.size	__gpu_memprof_attach, . - __gpu_memprof_attach

	.local	features
	.comm	features, 4, 4
	.endm

	.section .note.GNU-stack, "", @progbits
