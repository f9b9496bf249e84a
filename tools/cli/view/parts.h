// Pieces of text that several commands print.
#pragma once

#include "analysis/sites.h"
#include "support/table.h"

// What ran, and what the profile lacks.
void print_heading(const struct profile *profile);
// Why a leak scan that ran may have missed blocks, as a clause, or NULL.
const char *leak_scan_gap(const struct profile *profile);
// Why there is no leak scan, as a clause.
const char *no_scan_reason(const struct profile *profile);

// Prints one frame to a line. Runs of library frames are folded unless --full-stacks was given.
void print_stack(const struct stack *stack, int indent);

// The same for a context, after a line with its label if it has one.
void print_context_stack(const struct context *context, int indent);
// If an entry sums several stacks, says how many, and that the largest one follows.
void print_stack_count(size_t stacks, int indent);

// "device", or "pool arrays".
struct short_text space_text(const struct context *context);
// Adds a cell with the context's site, followed by at most `callers` of the user's frames. If
// another row would read the same, both get what tells them apart. The context must outlast the table.
void table_site(struct table *table, const struct context *context, size_t callers);

// A line that starts what is shown of one call site.
void print_site_heading(const struct site *site);

// With several processes, a line on how one of a context's figures varies among them.
void print_spread(const struct profile *profile, const struct context *context,
                  enum prof_spread_kind kind, int indent);
// With several processes, a table of their minimum, mean, maximum and outlier.
void print_processes(const struct profile *profile);

// Reads, writes, copies and heat maps, as far as they were measured.
void print_traffic(const struct context *context, int indent);
// Adds four cells: reads, their bytes, writes, their bytes.
void table_traffic(struct table *table, const struct prof_traffic *traffic);

// For each space, its sites and under each its callers. The measure must be one that adds up.
void print_tree(const GPtrArray *contexts, const struct measure *measure);
