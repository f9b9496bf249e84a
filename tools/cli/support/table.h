// Prints rows of text in aligned columns.
#pragma once

#include "support/text.h"

struct table;

// `header` names the columns, with '|' between them. One that starts with '>' is aligned right, and
// one that starts with '@' holds source locations. If no column has a name, no header is shown.
struct table *table_new(const char *header);

// Adds the next cell; rows fill from the left.
G_GNUC_PRINTF(2, 3) void table_cell(struct table *table, const char *format, ...);
void table_text(struct table *table, struct short_text cell);

// Gives the last cell a way to tell itself from another with the same text and `group`. `detail`
// returns a new string for each level from 0 on, and then NULL. `subject` must last until the table
// is printed; two cells with the same one may stay alike.
typedef char *cell_detail(const void *subject, size_t level);
void table_distinguish(struct table *table, const void *subject, unsigned group,
                       cell_detail *detail);

// Prints the table, if it has rows, and frees it. Columns that are empty in every row are left out.
void table_print(struct table *table);
