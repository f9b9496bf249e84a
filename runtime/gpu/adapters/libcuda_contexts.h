// libcuda's contexts, which own most of its memory.
#pragma once

// NULL if this thread has none.
void *current_context(void);
