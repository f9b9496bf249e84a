// Says where a kernel crashed: the kernel, the work-item and the source line.
#pragma once

// Installs the signal handlers, once. The caller holds LOCK_LAUNCH.
void watch_for_crashes(void);

// Reports that the running work-item did `what`, and aborts, as ROCm does.
_Noreturn void abort_kernel(const char *what);
