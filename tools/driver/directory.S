// Tells the runtime of the DIR in -fgpu-memprof=DIR, when only the link was given that flag.
        .section .rodata
        .weak __gpu_memprof_directory
        .type __gpu_memprof_directory, @object
__gpu_memprof_directory:
        .byte DIRECTORY_BYTES
        .size __gpu_memprof_directory, . - __gpu_memprof_directory
        .section .note.GNU-stack, "", @progbits
