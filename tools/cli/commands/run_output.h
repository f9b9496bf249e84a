// Looks after the file that `gpu-memprof run` has the program write.
#pragma once

#include <stddef.h>

// Fails if the profile's folder cannot be written, or if `name` is a file that is not a profile. It
// is better to learn that now than after an hour's run.
void check_output(const char *name);

// Removes an older profile, so that it cannot be taken for the new one.
void remove_old_profile(const char *name);

// How many profiles are named `name`.*, as those of child processes are.
size_t count_child_profiles(const char *name);

// Warns that `program` left no profile at `name`, and says why.
void explain_missing_profile(const char *name, const char *program);
