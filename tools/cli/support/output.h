// A command's output file, which appears whole or not at all.
#pragma once

#include <stdio.h>

// Opens `path`, or standard output for NULL and "-". One output can be open at a time.
FILE *output_open(const char *path);

// Fails if anything could not be written.
void output_close(FILE *stream);

// For a writer that goes around the stream: fails with the cause that is in errno.
_Noreturn void output_fail(void);
