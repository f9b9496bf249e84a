// Both passes over the records of schema_sites.h.
#pragma once

#include "profile_io/records.h"

bool is_site_record(uint64_t type);

// As records_add.
bool site_records_add(struct records *records, record_ref record, struct prof_view *view);

// Gives the contexts their sites, offsets and types. Call it once they have their totals.
void site_records_build(struct records *records, struct profile *profile);
