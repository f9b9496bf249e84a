// Thread-local storage for the writer thread, which libc does not set up.
#pragma once

// Returns the thread pointer for a new writer, or NULL when there is no memory. Each call gives the
// same memory, so the writer before must be gone.
void *writer_storage_prepare(void);
