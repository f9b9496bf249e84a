// The code that instrumented kernels call. It is built to bitcode for each GPU and embedded in the
// plugin, which links it into device modules.
#include "count.h"
#include "detail.h"
#include "unit.h"
