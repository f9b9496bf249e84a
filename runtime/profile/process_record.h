// The start of a profile, which says whose it is.
#pragma once

#include "base/compiler.h"

void process_record_start(int argc, char **argv);

// Writes the header and the process record. Returns false with errno set.
bool process_record_write(int fd);

enum profile_owner {
  OWNER_GONE,        // Or it is no profile.
  OWNER_BEFORE_EXEC, // The program that this process ran before.
  OWNER_RUNNING,     // Another process on this machine.
};
enum profile_owner owner_of_profile(const char *path);
