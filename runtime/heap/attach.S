// Defines __gpu_memprof_attach, which instrumented code calls when its table has no entry for a chunk.
#include "arch/arch.h"

	DEFINE_ATTACH access_counters_attach
