// The pieces of the JSON export. Each returns a new reference.
#pragma once

#include "analysis/leaks.h"
#include "export/json_stream.h"
#include "findings/findings.h"

json_t *json_of_frame(const struct frame *frame);
json_t *json_of_stack(const struct stack *stack);
// The members that come before a context's stack, and those after it.
json_t *json_of_context_names(const struct context *context);
json_t *json_of_context_figures(const struct profile *profile, const struct context *context);
json_t *json_of_dispatch(const struct profile *profile, const struct dispatch *dispatch);
json_t *json_of_process(const struct process *process);
json_t *json_of_leaks(const struct leak_totals *totals);
json_t *json_of_peaks(const struct profile *profile);
json_t *json_of_sample(const struct profile *profile, const struct prof_sample *sample);
json_t *json_of_finding(const struct finding *finding);

void write_processes_and_notes(struct json_stream *stream, const struct profile *profile);
