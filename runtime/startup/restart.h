// Puts the runtime ahead of libc in a program that only gets it through one of its libraries.
#pragma once

#include "base/call_site.h"

// Call it first thing in the runtime's constructor. It may replace the process and not return.
void restart_if_behind_libc(const struct call_site *constructor, char **argv);
