// Runs a program as a child, and passes its signals and its exit status on.
#pragma once

#include <sys/types.h>

// Calls `set_up` in the child, runs `words`, and passes signals on until it ends. Returns its wait
// status. If it cannot be started, says why and exits with 126 or 127, as a shell does.
int child_run(char **words, void (*set_up)(void *), void *data, pid_t *pid);

// Raises the signal that ended the child, if one did. Otherwise returns the child's exit code.
int child_pass_on(int status);
