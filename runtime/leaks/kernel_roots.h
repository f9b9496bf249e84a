// The pointers that the kernel keeps for the program, and will hand back.
#pragma once

#include "leaks/roots.h"

// Those of epoll's events and of timers.
void kernel_roots_scan(words_visitor visit);
