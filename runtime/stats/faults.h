// Double frees and bad accesses, counted by the code that they came from.
#pragma once

#include "stats/context.h"

// Give `stack` for host code or `source_location` for device code. The id and the context in
// `fault` are filled in here.
void fault_record(struct context *context, struct prof_fault fault, const struct stack *stack,
                  const char *source_location);

// Adds records for those whose count changed.
void faults_write(void);
