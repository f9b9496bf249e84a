// The one thing that all hinted code needs.
#include "state.h"

PER_THREAD uint64_t hint_state;
