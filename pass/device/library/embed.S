// Puts the counting library's bitcode into the plugin.
.macro embed name, file
  .globl \name, \name\()Bytes
  .hidden \name, \name\()Bytes
  .balign 8
\name:
  .incbin "\file"
1:
  .balign 8
\name\()Bytes:
  .quad 1b - \name
.endm

.section .rodata
embed AmdgcnLibrary, amdgcn.bc
embed NvptxLibrary, nvptx64.bc

.section .note.GNU-stack, "", @progbits
