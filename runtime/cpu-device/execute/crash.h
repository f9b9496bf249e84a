// Says where a kernel crashed: the kernel, the work-item and the source line.
#pragma once

#include "execute/strands.h"

// Installs the signal handlers, once. The caller holds LOCK_LAUNCH.
void watch_for_crashes(void);

// Reports that the running work-item did `what`, and aborts, as ROCm does.
_Noreturn void abort_kernel(const char *what);

// The parts of a longer report. The first leaves stderr locked, so that no other thread's follows.
void begin_last_report(const char *what);
void print_calls(const struct calls *calls, uint32_t innermost);
