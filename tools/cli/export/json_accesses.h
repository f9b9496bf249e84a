// The members of a context's JSON that say which code accessed it, and which fields.
#pragma once

#include "export/json_stream.h"
#include "model/context.h"

void put_traffic(json_t *object, const struct prof_traffic *traffic);
void put_access_sites(json_t *object, const struct context *context);
void put_fields(json_t *object, const struct context *context);
