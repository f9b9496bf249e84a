// The start of a profile, which says whose it is.
#pragma once

#include "core/base.h"

void process_record_start(int argc, char **argv);

// Writes the header and the process record. Returns false with errno set.
bool process_record_write(int fd);

// Whether the file is the profile of the program that this process ran before an exec.
bool is_profile_before_exec(const char *path);
