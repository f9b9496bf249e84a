// The JSON that the page's scripts read. It is private to them, and made to be small.
#pragma once

#include "export/json_stream.h"
#include "model/profile.h"

void write_page_data(const struct profile *profile, bool with_source, FILE *out);

// Parts of it: memory over time, and the kernels' traffic.
void write_page_history(struct json_stream *stream, const struct profile *profile);
void write_page_traffic(struct json_stream *stream, const struct profile *profile);
