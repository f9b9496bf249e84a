// Puts the counting library's bitcode into the plugin.
.macro embed name, file
  .globl \name, \name\()End
  .hidden \name, \name\()End
  .balign 8
\name:
  .incbin "\file"
\name\()End:
.endm

.section .rodata
embed AmdgcnLibrary, amdgcn.bc
embed NvptxLibrary, nvptx64.bc

.section .note.GNU-stack, "", @progbits
