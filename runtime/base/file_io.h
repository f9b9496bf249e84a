// Text and bytes to and from file descriptors, without stdio's locks, buffers or malloc.
#pragma once

#include "base/array.h"

struct output {
  int fd;
  bool owns_fd;
  struct array buffer;
  int error; // The first errno.
};

__attribute__((format(printf, 2, 3))) void output_printf(struct output *out, const char *format,
                                                         ...);
void output_bytes(struct output *out, const void *data, size_t bytes);
// Writes what is buffered and frees the buffer. The descriptor stays open.
void output_finish(struct output *out);

// Returns how many bytes were written; errno says why if that is not all. A closed pipe or a file
// size limit is an error here, never a signal to the program.
size_t write_fully(int fd, const void *data, size_t bytes);

// Like open and close, but no cancellation points, and never inherited through exec.
int open_file(const char *path, int flags);
void close_file(int fd);
bool has_spare_descriptor(void);

// Maps the start of a file for reading, shared. NULL if it cannot.
void *map_file(int fd, size_t bytes);

// Maps all of a regular file, and closes it again. NULL if it cannot, or if the file is empty.
void *map_whole_file(const char *path, int open_flags, size_t *bytes);

// Reads a whole file and adds a NUL, which `text->count` leaves out.
bool read_file(const char *path, struct array *text);
