// The part of the CPU device's library that is built to bitcode and linked into kernels.
#include "access.h"
#include "cross_lane.h"
#include "integer.h"
#include "position.h"
#include "ptx.h"
