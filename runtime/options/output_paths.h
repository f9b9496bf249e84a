// Where the profile and the text go.
#pragma once

#include "base/compiler.h"

#include <limits.h>

// Remembers the directory that the program started in, which relative paths refer to.
void paths_start(void);

// Another process is writing to `output`, so this one adds its process id to that name.
void paths_yield_output(void);

// The profile's path for attempt 0; for 1 and 2, places to fall back on. Returns false past those.
bool profile_path(unsigned attempt, char path[PATH_MAX]);

// Returns the descriptor for MemProf's text or raw profile, or -1 if that goes to the file that it
// puts in `path`.
int text_destination(char path[PATH_MAX]);

// The path as the user spelled it, for __sanitizer_get_report_path.
const char *report_path(void);

void make_parent_directories(char *path);

// 0 outside MPI and Slurm.
uint64_t rank_plus_one(void);
