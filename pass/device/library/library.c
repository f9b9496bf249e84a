// The code that instrumented kernels call. It is built to bitcode for each GPU and embedded in the
// plugin, which links it into device modules.
#include "blocks.h"
#include "detail.h"
#include "lookup.h"
#include "unit.h"
