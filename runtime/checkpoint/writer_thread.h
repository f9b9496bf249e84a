// The hidden thread that keeps the profile fresh, so that it outlives SIGKILL.
#pragma once

#include "base/compiler.h"

void writer_start(void);

// Ends the thread and waits until it is gone. Returns false if there was none.
bool writer_stop(void);

// Has the thread write the queue with its own descriptors. Returns whether that worked.
bool writer_flush(void);
