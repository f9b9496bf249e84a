// The profile on disk. The caller keeps calls from running at the same time.
#pragma once

#include "base/compiler.h"

// Adds whole records. Returns false, with nothing written, if this thread has no descriptor left.
// After any other failure it warns once, and drops what it cannot write.
bool profile_file_append(const uint8_t *records, size_t bytes);

// Counts bytes that may make earlier ones needless, to know when a rewrite pays. Thread-safe.
void profile_file_note_replaceable(size_t bytes);

// The next append moves the profile to wherever profile_path() now says.
void profile_file_relocate(void);

// Has the next append drop the records that later ones replace.
void profile_file_request_compaction(void);
