// The JSON that the page's scripts read. Nothing else does, so it is kept small rather than stable.
#pragma once

#include "export/json_stream.h"
#include "model/profile.h"

void write_page_data(const struct profile *profile, FILE *out);

// Parts of it: memory over time, and the kernels' traffic.
void write_page_history(struct json_stream *stream, const struct profile *profile);
void write_page_traffic(struct json_stream *stream, const struct profile *profile);
